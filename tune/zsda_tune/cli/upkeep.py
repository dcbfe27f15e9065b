"""Commands that show and tidy what there is."""

import sys
import textwrap
from collections import Counter
from typing import Annotated

from typer import Option

from zsda.errors import InputError
from zsda_tune import api, exits
from zsda_tune.cli.common import Study, print_table
from zsda_tune.home import Home, Places
from zsda_tune.shipped import shipped
from zsda_tune.text import duration, short


def _studies(home: Home) -> list[list[str]]:
    from zsda_tune.database import Database
    from zsda_tune.record import Record

    rows = []
    for name in Database(home).studies():
        try:
            record = Record.read(home, name)
        except InputError as error:
            rows.append([name, str(error), ""])
            continue
        counts = ", ".join(f"{n} {state}" for state, n in sorted(Counter(t.state for t in record.trials).items()))
        best = [f"best {record.objective} {short(t.metrics[record.objective])}" for t in record.ranked()[:1]]
        rows.append([name, counts or "no trials", "".join(best)])
    return rows


def show(places: Places) -> None:
    """Shows studies, shipped sweeps, and methods with their parameters."""
    from zsda_tune.catalogue import catalogue

    print("Studies")
    print_table(_studies(Home.locate(**places)) or [["none yet"]], "  ")
    print("\nShipped sweeps")
    print_table(
        [[name, path.read_text("utf-8").splitlines()[0].lstrip("# ")] for name, path in shipped().items()],
        "  ",
    )
    print("\nMethods, with their parameters on pixels at the cpu preset")
    for name, method in catalogue().items():
        values = " ".join(f"{key}={short(value)}" for key, value in method["parameters"].items())
        print(f"  {name}: {method['summary']}\n{textwrap.indent(textwrap.fill(values, 100), '      ')}")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def store(places: Places, prune: Annotated[bool, Option("--prune", help="Frees what no study needs.")] = False) -> None:
    """Shows what the store holds."""
    from zsda_tune.housekeeping import survey

    usage = sorted(survey(Home.locate(**places), prune).items(), key=lambda item: -item[1].size)
    rows = [[name, str(u.count), _megabytes(u.size), duration(u.seconds), _megabytes(u.unneeded)] for name, u in usage]
    print_table([["stage", "results", "size", "compute", "unneeded"], *rows])
    total, unneeded = sum(u.size for _, u in usage), sum(u.unneeded for _, u in usage)
    print(f"\n{_megabytes(total)} in all; {'freed' if prune else '--prune would free'} {_megabytes(unneeded)}")


def delete(
    places: Places, study: Study, yes: Annotated[bool, Option("--yes", "-y", help="Does not ask.")] = False
) -> None:
    """Removes a study and its MLflow runs."""
    record = api.read(study, Home.locate(**places))
    if not yes:
        print(
            f"Delete the study {study} and its {len(record.trials)} trials? [y/N] ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise exits.Failure("nothing was deleted; --yes skips the question")
    api.delete(study, **places)
    print(f"Deleted {study}. `zsda store --prune` frees the results that only it needed.")
