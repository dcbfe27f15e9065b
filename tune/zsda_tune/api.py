"""The Python interface. Each function imports what it needs, so that `zsda --help` needs none of it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from zsda.errors import InputError
from zsda_tune.home import Home, Location, Places

if TYPE_CHECKING:
    import pyarrow

    from zsda_tune.record import Record
    from zsda_tune.spec import Sweep
    from zsda_tune.summary import Summary
    from zsda_tune.sweep_file import SweepSource

Settings = Mapping[str, Any] | None


def read(study: str | Summary, home: Home) -> Record:
    from zsda_tune.record import Record

    return Record.read(home, study if isinstance(study, str) else study.name)


def load_sweep(
    source: SweepSource,
    home: Home,
    trials: int | None = None,
    settings: Settings = None,
    around: str | None = None,
    start_from: str | None = None,
) -> Sweep:
    from zsda_tune import sweep_file

    loaded = sweep_file.load(source, dict(settings or {}) | ({} if trials is None else {"trials": trials}))
    if around or start_from:
        from zsda_tune import warm_start

        if around:
            loaded = warm_start.around(loaded, read(around, home), {k.removeprefix("params.") for k in settings or {}})
        if start_from:
            loaded = warm_start.starting_from(loaded, read(start_from, home))
    return loaded


def sweep(
    source: SweepSource,
    *,
    trials: int | None = None,
    set: Settings = None,
    address: str | None = None,
    around: str | None = None,
    start_from: str | None = None,
    retry_failed: bool = False,
    **places: Unpack[Places],
) -> Summary:
    """Runs, resumes or extends a search. `source` is a file, a shipped sweep's name, or a dict."""
    home = Home.locate(**places)
    loaded = load_sweep(source, home, trials, set, around, start_from)
    from zsda_tune.driver import run_sweep

    return run_sweep(loaded, home, address, retry_failed)


def run(
    source: SweepSource | None = None,
    *,
    set: Settings = None,
    study: str | Summary | None = None,
    trial: int | None = None,
    **places: Unpack[Places],
) -> dict[str, float]:
    """Runs one configuration, or a study's trial again, in this process. Gives the mean of each metric."""
    if (source is None) == (study is None) or (study is None and trial is not None):
        raise InputError("give a sweep, or a study with --study (and a trial with --trial), not both")
    home = Home.locate(**places)
    loaded = None if source is None else load_sweep(source, home, settings=set)
    from zsda_tune import single
    from zsda_tune.trial import mean_metrics

    if loaded:
        runs = single.run_once(loaded, home)
    else:
        record = read(study or "", home)
        runs = single.run_trial_again(record, record.chosen(trial), home, set or {})
    return mean_metrics([each["metrics"] for each in runs])


def trials(study: str | Summary, **places: Unpack[Places]) -> pyarrow.Table:
    """One row for each trial, with a column for each searched parameter and each metric."""
    from zsda_tune import listing

    return listing.arrow(listing.rows(read(study, Home.locate(**places))))


def logs(study: str | Summary, trial: int, **places: Unpack[Places]) -> str:
    """What a trial printed, and its traceback if it failed."""
    from zsda.pipeline.store import Store
    from zsda_tune import trial_log

    home = Home.locate(**places)
    record = read(study, home)
    found, text = record.trial(trial), trial_log.read(Store(home.store).disk, record.meta["id"], trial)
    return text + (f"trial {trial} {found.state}: {found.error}\n" if found.error else "")


def report(study: str | Summary, out: Location = None, **places: Unpack[Places]) -> Path:
    """Writes tables, plots and one HTML page, and gives the page's path."""
    home = Home.locate(**places)
    record = read(study, home)
    from zsda_tune.reporting.page import write_report

    return write_report(record, home, Path(out).expanduser() if out else None)


def export(
    study: str | Summary,
    out: Location,
    *,
    trial: int | None = None,
    top: int = 1,
    register: str | None = None,
    **places: Unpack[Places],
) -> Path:
    """Writes the best trial's configuration and model to the folder `out`, and gives that folder."""
    home = Home.locate(**places)
    record = read(study, home)
    from zsda_tune.exporting.folder import export_trials

    return export_trials(record, home, Path(out or ".").expanduser(), trial, top, register)


def delete(study: str | Summary, **places: Unpack[Places]) -> None:
    """Removes a study and its MLflow runs."""
    from zsda_tune.housekeeping import delete_study

    delete_study(Home.locate(**places), study if isinstance(study, str) else study.name)
