"""A sweep file with its methods, tasks and space resolved: everything needed to turn a point into graphs."""

import dataclasses
import enum
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zsda.errors import InputError, suggest
from zsda.pipeline.code import Source
from zsda.pipeline.compute import Runtime
from zsda.pipeline.graph import Graph, Task, build_graph
from zsda.pipeline.keys import Keys
from zsda.pipeline.local_code import importable
from zsda.pipeline.presets import tuned
from zsda.pipeline.stage import Stage, parameters
from zsda.stages.assessment import JUDGES
from zsda_tune.method_loader import build_stages, local_sources
from zsda_tune.space import METHOD, Choices, Dimension, Point, Range, Space
from zsda_tune.spec import RangeSpec, Spec, Sweep, SyntheticTask
from zsda_tune.tasks import build_tasks

BACKBONE = "backbone"  # the one stage of a task that has parameters


def as_json(value: Any) -> Any:
    """A field's value as a sweep file would give it."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return str(value) if isinstance(value, Path) else value


@dataclass
class Plan:
    """Can be sent to a worker. Its stages exist only within `loaded()`."""

    sweep: Sweep
    sources: dict[str, Source]
    tasks: list[Task]
    keys: Keys
    precision: str
    resources: dict[str, float]
    params: Point = field(default_factory=dict)
    _built: dict[tuple[str, bool], dict[str, Stage]] = field(default_factory=dict)

    @property
    def spec(self) -> Spec:
        return self.sweep.spec

    @property
    def runtime(self) -> Runtime:
        return Runtime("cuda" if self.resources["gpu"] else "cpu", self.precision, max(1, int(self.resources["cpu"])))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_built": {}}

    @contextmanager
    def loaded(self) -> Iterator[None]:
        """Imports the user's modules afresh, so that nothing of an earlier trial is left in them."""
        with importable(self.sources):
            try:
                yield
            finally:
                self._built = {}

    def stages(self, method: str, task: Task, point: Mapping[str, Any]) -> dict[str, Stage]:
        """The method's stages and the task's backbone: defaults, then presets, `params` and the point."""
        if (method, task.features) not in self._built:
            try:
                self._built[method, task.features] = build_stages(method, task.features)
            except InputError as error:
                raise InputError(f"method {method}: {error}") from error.__cause__
        stages = dict(self._built[method, task.features])
        if task.features:
            stages[BACKBONE] = task.inputs[BACKBONE]
        return tuned(stages, self.spec.preset, task.features, self.params | dict(point), self.sweep.base)

    def graphs(self, point: Point) -> list[Graph]:
        """One for each task and seed."""
        graphs = []
        for task in self.tasks:
            stages = self.stages(point.get(METHOD, self.spec.method), task, point)
            if task.features:
                task = dataclasses.replace(task, inputs={**task.inputs, BACKBONE: stages.pop(BACKBONE)})
            graphs += [build_graph(stages, task, seed, self.precision, self.keys) for seed in self.spec.seeds]
        return graphs

    def values(self, method: str, point: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Each parameter's value in each task that has it."""
        found: dict[str, list[Any]] = {}
        for task in self.tasks:
            for name, stage in self.stages(method, task, point).items():
                for key, value in parameters(stage).items():
                    found.setdefault(f"{name}.{key}", []).append(as_json(value))
        return found


@contextmanager
def resolve(
    sweep: Sweep,
    data: Path,
    precision: str,
    resources: dict[str, float],
    sources: Mapping[str, Source] | None = None,
) -> Iterator[tuple[Plan, Space]]:
    """Checks everything that can be checked without running a stage. `sources` stand in for missing files."""
    local = dict(sources or {})
    for method in {sweep.spec.method, *sweep.spec.method_names, *sweep.replaced_methods}:
        local |= local_sources(method, sweep.base)
    plan = Plan(sweep, local, [], Keys(local), precision, resources)
    with plan.loaded():
        try:
            for method in sweep.spec.method_names:
                plan.stages(method, Task(), {})  # a misspelt method should not cost a download first
            if all(isinstance(task, SyntheticTask) for task in sweep.spec.task_specs):
                _Checker(dataclasses.replace(plan, tasks=[Task()])).space()  # nor should a misspelt parameter
            plan.tasks = build_tasks(sweep, data)
            space = (checker := _Checker(plan)).space()
            for method, searched in space.defaults.items():
                checker.check_graphs(method, searched)
        except InputError as error:
            raise InputError(f"{sweep.label}: {error}") from error.__cause__
        yield plan, space


class _Checker:
    """Checks `params` and `search` against the stages, and gives each value its field's type."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.spec = plan, plan.spec
        self.methods = list(dict.fromkeys(self.spec.method_names))
        self.known = {method: set(plan.values(method, {})) for method in self.methods}
        self.replaced = {name for method in plan.sweep.replaced_methods for name in self._names_if_it_builds(method)}

    def _names_if_it_builds(self, method: str) -> set[str]:
        try:
            return set(self.plan.values(method, {}))
        except InputError:
            return set()

    def applies(self, section: str, name: str) -> bool:
        known = set().union(*self.known.values())
        if name not in known | self.replaced:
            siblings = {other for other in known if other.partition(".")[0] == name.partition(".")[0]}
            raise InputError(f"{section}.{name}: no such parameter. {suggest(name, siblings or known)}")
        return name in known

    def typed(self, section: str, name: str, value: Any) -> Any:
        try:
            tried = [self.plan.values(m, {name: value})[name][0] for m in self.methods if name in self.known[m]]
        except InputError as error:
            raise InputError(f"{section}.{error}") from None
        return tried[0]

    def space(self) -> Space:
        spec = self.spec
        self.plan.params = {name: value for name, value in spec.params.items() if self.applies("params", name)}
        for method in self.methods:
            try:
                self.plan.values(method, {})
            except InputError as error:
                raise InputError(f"params.{error}") from None
        dimensions: dict[str, Dimension] = {}
        for name, given in spec.search.items():
            if name == METHOD:
                if not isinstance(given, list):
                    raise InputError("search.method: must be a list of methods")
                dimensions[name] = Choices(self.methods)
            elif self.applies("search", name):
                dimensions[name] = self.dimension(name, given)
        defaults = {}
        for method in self.methods:
            values = self.plan.values(method, {})
            # Stage order, so that a grid changes late stages first and siblings follow one another.
            defaults[method] = {name: values[name][0] for name in values if name in dimensions}
        default = spec.method if spec.method in self.methods else self.methods[0]
        enqueued = [self.point(index, point, dimensions) for index, point in enumerate(spec.enqueue)]
        return Space(dimensions, defaults, default, enqueued)

    def check_graphs(self, method: str, searched: Point) -> None:
        for graph in self.plan.graphs({METHOD: method}):
            nodes = graph.nodes
            judged = type(getattr(nodes.get("score"), "stage", None)).__module__ == "zsda.stages.score"
            if judged and (name := next((n for n in searched if n.partition(".")[0] in JUDGES), None)):
                raise InputError(f"search.{name}: this stage judges the trials, so it must be the same for all")
            if judged and self.spec.objective == "target_accuracy" and "evaluate" not in nodes:
                raise InputError(f"objective: target_accuracy needs `target_test`, which the task {graph.task} lacks")
            if not nodes:
                raise InputError(f"method {method}: every stage needs `target_test`, which the task lacks")

    def dimension(self, name: str, given: RangeSpec | list[Any]) -> Dimension:
        if isinstance(given, list):
            values = [self.typed("search", name, value) for value in given]
            return Choices([value for index, value in enumerate(values) if value not in values[:index]])
        low, high = (self.typed("search", name, bound) for bound in (given.low, given.high))
        if not isinstance(low, int):
            return Range(low, high, given.log, given.step)
        if given.step and given.step != int(given.step):
            raise InputError(f"search.{name}: step must be a whole number, got {given.step:g}")
        return Range(low, high, given.log, int(given.step or 1))

    def point(self, index: int, given: Point, dimensions: Mapping[str, Dimension]) -> Point:
        section, point = f"enqueue.{index}", {}
        for name, value in given.items():
            if name == METHOD and value in self.methods:
                point[name] = value
            elif name == METHOD:
                raise InputError(f"{section}.method: {value} is not searched. {suggest(str(value), self.methods)}")
            elif self.applies(section, name):
                if name not in dimensions:
                    raise InputError(f"{section}.{name}: not in `search`; a fixed value belongs in `params`")
                point[name] = self.typed(section, name, value)
        return point
