"""From a sweep file's `task` to the data stages that feed a method."""

import dataclasses
from collections import Counter
from pathlib import Path

from zsda.errors import InputError, suggest
from zsda.pipeline.graph import Task
from zsda_tune.spec import DatasetTask, FolderTask, Sweep, SyntheticTask

TaskSpec = SyntheticTask | FolderTask | DatasetTask
_PATH_KEYS = ("irrelevant_source", "irrelevant_target", "target_test", "target_train", "supplementary")


def with_absolute_paths(spec: TaskSpec, base: Path) -> TaskSpec:
    """A data set that lies in the data folder keeps its bare name, which works on any machine."""
    keys = [*_PATH_KEYS, *(["source"] if isinstance(spec, FolderTask) else [])]
    if isinstance(spec, DatasetTask) and (base / Path(spec.dataset).expanduser()).exists():
        keys.append("dataset")
    paths = {key: value for key in keys if (value := getattr(spec, key, None))}
    return spec.model_copy(update={key: str(base / Path(value).expanduser()) for key, value in paths.items()})


def build_tasks(sweep: Sweep, data: Path) -> list[Task]:
    """With no task in the file, one that has no data."""
    tasks, seen = [], Counter[str]()
    specs = sweep.spec.task_specs
    for index, spec in enumerate(specs):
        where = f"tasks.{index}" if sweep.spec.tasks else "task"
        if spec in specs[:index]:
            raise InputError(f"{where}: the same as tasks.{specs.index(spec)}")
        try:
            task = _build(with_absolute_paths(spec, sweep.base), data)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        seen[name := spec.name or task.name] += 1
        tasks.append(dataclasses.replace(task, name=name if seen[name] == 1 else f"{name} {seen[name]}"))
    no_task = dict.fromkeys(("source", "irrelevant", "photographs", "target_train"), "the sweep file has no `task`")
    return tasks or [Task(absent=no_task)]


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None


def _build(spec: TaskSpec, data: Path) -> Task:
    if isinstance(spec, SyntheticTask):
        from zsda.data.datasets import DATASETS
        from zsda.data.synthetic import synthetic_task

        for name in (spec.interest, spec.irrelevant):
            if name not in DATASETS:
                raise InputError(f"no data set {name}. {suggest(name, DATASETS)}")
        if spec.interest == spec.irrelevant:
            raise InputError(f"interest and irrelevant are both {spec.interest}, so the task would not be zero-shot")
        return synthetic_task(spec.interest, spec.irrelevant, spec.source, spec.target, data, _path(spec.supplementary))

    from zsda.data.image_tasks import Options, dataset_task, folder_task

    options = Options(spec.input, spec.image_size, _path(spec.supplementary))
    if isinstance(spec, FolderTask):
        needed = Path(spec.source), Path(spec.irrelevant_source), Path(spec.irrelevant_target)
        return folder_task(*needed, _path(spec.target_test), _path(spec.target_train), options)
    task = dataset_task(data / spec.dataset, spec.source, spec.target, spec.interest_classes, spec.split_seed, options)
    return dataclasses.replace(task, name=f"{task.name}, split {spec.split_seed}") if spec.split_seed else task
