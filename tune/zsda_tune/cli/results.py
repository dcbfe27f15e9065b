"""Commands that show a study."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from zsda.errors import InputError
from zsda_tune import api, exits
from zsda_tune.cli.common import Study, print_table
from zsda_tune.home import Home, Places
from zsda_tune.text import short

MAX_TABLE_METRICS = 4


def trials(
    places: Places,
    study: Study,
    style: Annotated[Literal["table", "json", "csv", "parquet"], Option("--format")] = "table",
) -> None:
    """Lists a study's trials, also while it runs."""
    from zsda_tune import listing

    record = api.read(study, Home.locate(**places))
    rows = listing.rows(record)
    if style == "json":
        print("[" + ",\n ".join(map(json.dumps, rows)) + "]")
    elif style == "parquet":
        import pyarrow.parquet

        if sys.stdout.isatty():
            raise InputError("Parquet is binary; send it to a file with > trials.parquet")
        pyarrow.parquet.write_table(listing.arrow(rows), sys.stdout.buffer)
    elif style == "csv":
        print(listing.csv(rows), end="")
    else:
        for row in rows:
            if len(row["metrics"]) > MAX_TABLE_METRICS:
                row["metrics"] = {n: v for n, v in row["metrics"].items() if n in (record.objective, "target_accuracy")}
        columns = listing.columns(rows)
        print_table(
            [
                list(columns),
                *(
                    [_cell(n, v) for n, v in zip(columns, row, strict=True)]
                    for row in zip(*columns.values(), strict=True)
                ),
            ]
        )


def _cell(column: str, value: Any) -> str:
    return "*" * value if column == "best" else "" if value is None else short(value)


def logs(places: Places, study: Study, trial: Annotated[int, Option(metavar="N")]) -> None:
    """Prints a trial's output and traceback."""
    print(api.logs(study, trial, **places), end="")


def report(
    places: Places,
    study: Study,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: reports/STUDY in the home.")] = None,
) -> None:
    """Writes tables, plots and one HTML page."""
    print(api.report(study, out, **places))


def ui(
    places: Places,
    study: Annotated[str | None, Argument(metavar="[STUDY]", help="By default the newest.")] = None,
    port: Annotated[int | None, Option(help="Default: 5000, or any free one.")] = None,
) -> None:
    """Serves the MLflow UI on loopback, and prints the link."""
    from zsda_tune.tracking.ui import serve

    with serve(Home.locate(**places), study, port) as (link, server):
        print(link, flush=True)
        if server:
            print("Press Ctrl-C to stop.", file=sys.stderr)
            raise exits.Failure(f"MLflow's server ended with status {server.wait()}")
