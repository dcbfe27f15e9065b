"""What a point would cost, given what the study's other trials have computed or are computing."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from zsda.pipeline.graph import Graph
from zsda_tune.space import Point, Space
from zsda_tune.trial import Trial

UNKNOWN_SECONDS = 1.0


class Step(NamedTuple):
    """One stage of a method, over all tasks and seeds."""

    name: str
    key: str
    """At the default point. Methods that share the stage have the same."""
    reads: tuple[str, ...]
    """The searched parameters that reach it, itself or through its inputs."""


Part = tuple[str, str]  # a step's key, and the values that it reads


def steps_of(graph: Graph, searched: Mapping[str, object]) -> list[Step]:
    steps: dict[str, Step] = {}
    for name, node in graph.nodes.items():
        reads = {parameter for parameter in searched if parameter.partition(".")[0] == name}
        reads.update(*(steps[source].reads for source in node.inputs.values()))
        steps[name] = Step(name, node.key, tuple(sorted(reads)))
    return list(steps.values())


def common_stages(graph: Graph, point: Point) -> set[str]:
    """Those that no searched parameter reaches. Left until last, they would keep every worker waiting for one."""
    return {step.name for step in steps_of(graph, point) if not step.reads}


class Costs:
    """Works from the shape of each method's graph, so that weighing a point needs no keys and no store."""

    def __init__(self, space: Space, steps: Mapping[str, list[Step]]) -> None:
        self.space, self.steps = space, steps
        self.seconds: dict[str, float] = {}
        self.stored: set[Part] = set()
        self._samples: defaultdict[str, list[float]] = defaultdict(list)
        self._pending: dict[int, dict[str, Part]] = {}
        self._busy: Counter[Part] = Counter()

    def parts(self, point: Point) -> dict[str, Part]:
        steps = self.steps[self.space.method_of(point)]
        return {step.name: (step.key, repr([point[name] for name in step.reads])) for step in steps}

    def _sum(self, parts: list[Part]) -> float:
        return sum(self.seconds.get(key, UNKNOWN_SECONDS) for key, _ in parts)

    def missing(self, point: Point) -> list[Part]:
        return [part for part in self.parts(point).values() if part not in self.stored]

    def is_under_way(self, part: Part) -> bool:
        return self._busy[part] > 0 and part not in self.stored

    def obstacles(self, point: Point) -> list[Part]:
        """Its stages that others are computing and that another point might not need."""
        is_choice, busy = len(self.steps) > 1, filter(self.is_under_way, self.parts(point).values())
        return [part for part in busy if is_choice or part[1] != "[]"]

    def remaining(self, point: Point) -> float:
        """Seconds of computing and of waiting, if it started now."""
        return self._sum(self.missing(point))

    def wait(self, point: Point) -> float:
        return self._sum(self.obstacles(point))

    def start(self, number: int, point: Point) -> None:
        self._pending[number] = self.parts(point)
        self._busy.update(self._pending[number].values())

    def stage_done(self, number: int, stage: str) -> None:
        if part := self._pending[number].get(stage):
            self.stored.add(part)

    def stop(self, number: int) -> None:
        self._busy.subtract(self._pending.pop(number).values())

    def learn(self, point: Point, trial: Trial) -> None:
        for stage, part in self.parts(point).items() if trial.state == "complete" else ():
            uses = {use["address"]: use["seconds"] for run in trial.runs if (use := run["stages"].get(stage))}
            samples = self._samples[part[0]]
            samples[:] = [*samples[-19:], sum(uses.values())]
            self.seconds[part[0]] = statistics.fmean(samples)
            self.stored.add(part)
