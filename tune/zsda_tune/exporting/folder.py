"""Exports trials."""

import sys
from functools import partial
from pathlib import Path

from zsda.deploy.package import write_model
from zsda.errors import InputError
from zsda.pipeline.store import DamagedError, Store
from zsda_tune import sweep_file
from zsda_tune.exporting.card import CARD, card
from zsda_tune.exporting.destination import staged
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.text import file_names
from zsda_tune.tracking.registry import check_name, register_model
from zsda_tune.trial import Run, Trial


def export_trials(record: Record, home: Home, out: Path, number: int | None, top: int, register: str | None) -> Path:
    if top < 1 or (top > 1 and number is not None):
        raise InputError("--top must be 1 or more, and cannot go with --trial")
    if (first := record.chosen(number)).state != "complete":
        raise InputError(f"trial {first.number} is {first.state}; only a complete one can be exported")
    if register is not None:
        check_name(register)
    chosen = record.ranked()[:top] if top > 1 else [first]
    with staged(out) as folder:
        places = [folder / f"rank-{rank}" for rank in range(1, len(chosen) + 1)] if top > 1 else [folder]
        models = [
            _write_trial(record, trial, Store(home.store), place) for trial, place in zip(chosen, places, strict=True)
        ]
        if register and not models[0]:
            raise InputError("--register needs a model, and this pipeline has no `classifier` stage that gives one")
    for model in models[0] if register else ():
        name = register if len(models[0]) == 1 else f"{register}-{model.name}"
        print(
            f"registered {register_model(home, record, first, out / model.relative_to(folder), str(name))}",
            file=sys.stderr,
        )
    return out


def _write_trial(record: Record, trial: Trial, store: Store, folder: Path) -> list[Path]:
    """Gives the folders that got a model."""
    edition = record.editions[trial.edition]
    folder.mkdir(exist_ok=True)
    heading = f"# Trial {trial.number} with every value filled in. `zsda run config.yaml` repeats it.\n"
    (folder / "config.yaml").write_text(heading + sweep_file.dump(record.configuration(trial)), encoding="utf-8")
    for module, source in edition["sources"].items():
        is_package = Path(source["path"]).name == "__init__.py"
        path = folder.joinpath(*module.split("."), *["__init__"] * is_package).with_suffix(".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source["text"], encoding="utf-8")
    tasks, models = edition["tasks"], []
    for position, (task, name) in enumerate(zip(tasks, file_names(task["name"] for task in tasks), strict=True)):
        run, place = _best_run(record, trial, task["name"]), folder / name if len(tasks) > 1 else folder
        results = {stage: partial(store.load, use["digest"]) for stage, use in run["stages"].items()}
        try:
            classes = write_model(place, results, task["side"])
        except DamagedError as error:
            raise InputError(
                f"{error}; name the study's store with --store, or compute the result again with "
                f"`zsda run --study {record.name} --trial {trial.number}`"
            ) from None
        if classes:
            (place / CARD).write_text(card(record, trial, run, position, classes, place), encoding="utf-8")
            models.append(place)
    return models


def _best_run(record: Record, trial: Trial, task: str) -> Run:
    """Of a task's seeds, the best by the study's objective."""
    pick = max if record.editions[-1]["direction"] == "maximize" else min
    return pick((run for run in trial.runs if run["task"] == task), key=lambda run: run["metrics"][record.objective])
