"""Runs one configuration in this process, without Ray."""

import contextlib
import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console

from zsda.pipeline.code import Source
from zsda.pipeline.runner import run_graphs
from zsda.pipeline.store import Store
from zsda_tune import hardware, sweep_file
from zsda_tune.events import Event, Logged, Working
from zsda_tune.execution import Account
from zsda_tune.exits import Failure
from zsda_tune.home import Home
from zsda_tune.plan import resolve
from zsda_tune.record import Record
from zsda_tune.spec import Sweep
from zsda_tune.trial import Run, Trial


def run_trial_again(record: Record, trial: Trial, home: Home, overrides: Mapping[str, Any]) -> list[Run]:
    """With the user's modules as they are now or, where they are gone, as they were recorded."""
    edition = record.editions[trial.edition]
    sweep = sweep_file.load(record.configuration(trial), overrides, Path(edition["base"]))
    return run_once(sweep, home, {name: Source(**source) for name, source in edition["sources"].items()})


def run_once(sweep: Sweep, home: Home, sources: Mapping[str, Source] | None = None) -> list[Run]:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with (
        contextlib.redirect_stdout(sys.stderr),  # a stage's prints are progress, not the result
        resolve(sweep, home.data, *hardware.settle(sweep), sources) as (plan, space),
    ):

        def show(event: Event) -> None:
            if console.is_terminal and isinstance(event, Working | Logged):
                step = f", step {event.step}" if isinstance(event, Logged) else ""
                print(f"\x1b[K{event.stage}{step}\r", end="", file=sys.stderr, flush=True)

        graphs = plan.graphs({"method": space.default_method})
        account = Account(graphs, show, lambda line: console.print(line, soft_wrap=True))
        run_graphs(graphs, Store(home.store), plan.runtime, account)
    if not all(math.isfinite(run["metrics"].get(sweep.spec.objective, 0)) for run in account.runs):
        raise Failure(f"the objective {sweep.spec.objective} is NaN or infinite")
    return account.runs
