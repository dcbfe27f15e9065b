"""Commands that start work."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from zsda_tune import api, exits
from zsda_tune.cli.common import as_options, print_table
from zsda_tune.home import Home, Places, redact
from zsda_tune.text import short

_SWEEP = Argument(metavar="SWEEP", help="A sweep file, or the name of a shipped one.")
Trials = Annotated[int | None, Option(metavar="N", help="How many trials the study should end with.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Overrides a key of the file.")]
Around = Annotated[str | None, Option(metavar="STUDY", help="Centres the sweep on that study's best trial.")]
From = Annotated[str | None, Option("--from", metavar="STUDY", help="Tries that study's best trials first.")]
RetryFailed = Annotated[bool, Option("--retry-failed", help="Runs failed trials again.")]


def _parsed(settings: list[str] | None) -> dict[str, Any]:
    from zsda_tune.sweep_file import parse_settings

    return parse_settings(settings or [])


def init(
    source: Annotated[Path, Option(help="Labelled images from the old domain, as CLASS/IMAGE.")],
    irrelevant_source: Annotated[Path, Option(help="Images of other things from the old domain.")],
    irrelevant_target: Annotated[Path, Option(help="Images of other things from the new domain.")],
    target_test: Annotated[Path | None, Option(help="Labelled images from the new domain, to report on.")] = None,
    out: Annotated[Path, Option(help="The sweep file to write.")] = Path("sweep.yaml"),
) -> None:
    """Checks your folders and writes a sweep file for them."""
    from zsda_tune import scaffold

    folders = {
        "source": source,
        "irrelevant_source": irrelevant_source,
        "irrelevant_target": irrelevant_target,
    }
    print_table(scaffold.init(folders | ({"target_test": target_test} if target_test else {}), out))
    print(f"\nWrote {out}. Next: zsda sweep {out}")


def sweep(
    places: Places,
    source: Annotated[str, _SWEEP],
    trials: Trials = None,
    settings: Settings = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Checks everything, and shows what would be computed.")] = False,
    address: Annotated[str | None, Option(metavar="RAY", help="A Ray cluster's HOST:PORT, or auto.")] = None,
    around: Around = None,
    start_from: From = None,
    retry_failed: RetryFailed = False,
) -> None:
    """Runs a search. Run it again to resume or extend it."""
    home = Home.locate(**places)
    loaded = api.load_sweep(source, home, trials, _parsed(settings), around, start_from)
    if dry_run:
        from zsda_tune.dry_run import forecast

        found = forecast(loaded, home, bool(address))
        print(
            f"{loaded.spec.name}: {found.trials} trials to run"
            + ("" if found.is_exact else "; an estimate of their stages")
        )
        if found.counted < found.trials:
            print(f"The first {found.counted}:")
        print_table(
            [
                ["stage", "to compute", "to reuse"],
                *([name, *map(str, counts)] for name, counts in found.stages.items()),
            ]
        )
        return
    from zsda_tune.driver import run_sweep

    summary = run_sweep(loaded, home, address, retry_failed)
    print(summary.text(as_options(places)))
    if summary.error:
        raise exits.Failure(summary.error)


def run(
    places: Places,
    source: Annotated[str | None, _SWEEP] = None,
    settings: Settings = None,
    as_json: Annotated[bool, Option("--json", help="Prints the metrics as one JSON object.")] = False,
    study: Annotated[str | None, Option("--study", metavar="STUDY", help="Runs one of its trials again.")] = None,
    trial: Annotated[int | None, Option(metavar="N", help="Which trial; by default the best.")] = None,
) -> None:
    """Runs one configuration in this process, without Ray."""
    metrics = api.run(source, set=_parsed(settings), study=study, trial=trial, **places)
    if as_json:
        print(json.dumps({name: value if math.isfinite(value) else None for name, value in metrics.items()}))
    else:
        print_table([[name, short(value)] for name, value in metrics.items()])


def submit(
    places: Places,
    source: Annotated[str, _SWEEP],
    address: Annotated[str, Option(metavar="URL", help="The cluster's dashboard, such as http://127.0.0.1:8265.")],
    trials: Trials = None,
    settings: Settings = None,
    detach: Annotated[bool, Option("--detach", help="Returns at once instead of streaming the output.")] = False,
    around: Around = None,
    start_from: From = None,
    retry_failed: RetryFailed = False,
) -> None:
    """Hands a sweep to a cluster, as a job that outlives this machine."""
    home = Home.locate(**places)
    loaded = api.load_sweep(source, home, trials, _parsed(settings), around, start_from)
    from zsda_tune.cluster import submission

    client, job = submission.submit(loaded, home, address, retry_failed)
    print(job, flush=True)
    print(
        f"The job goes on without this command. To stop it: ray job stop {job} --address {redact(address)}",
        file=sys.stderr,
    )
    if not detach:
        sys.exit(submission.follow(client, job))
