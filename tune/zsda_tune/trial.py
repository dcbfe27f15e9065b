"""What is recorded of a trial."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from zsda_tune.space import Point

State = Literal["running", "complete", "pruned", "failed"]


class StageUse(TypedDict):
    key: str
    address: str
    digest: str
    seconds: float
    """What computing it took, whoever did."""
    reused: bool
    ended: float


class Run(TypedDict):
    """One task and seed of a trial."""

    task: str
    seed: int
    metrics: dict[str, float]
    stages: dict[str, StageUse]


@dataclass
class Trial:
    number: int
    params: Point
    edition: int
    """Which version of the sweep file and code it ran under."""
    state: State = "running"
    metrics: dict[str, float] = field(default_factory=dict)
    error: str | None = None
    runs: list[Run] = field(default_factory=list)
    started: float = 0.0
    ended: float | None = None
    waited: float = 0.0
    """Seconds spent waiting for stages that other workers were computing."""
    reference: bool = False
    """Whether it trained on target images."""
    reports: list[tuple[int, float]] = field(default_factory=list)
    """What the pruner saw."""

    def stage_seconds(self, reused: bool) -> float:
        """The cost of its distinct stages that were reused, or of those that it computed."""
        uses = [use for run in self.runs for use in run["stages"].values()]
        computed = {use["address"]: use["seconds"] for use in uses if not use["reused"]}
        others = {use["address"]: use["seconds"] for use in uses if use["address"] not in computed}
        return sum((others if reused else computed).values())


def mean_metrics(runs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each metric that every run has."""
    names = [name for name in runs[0] if all(name in run for run in runs)] if runs else []
    columns = {name: [run[name] for run in runs] for name in names}
    return {name: statistics.fmean(v) if all(map(math.isfinite, v)) else sum(v) for name, v in columns.items()}


def finite(metrics: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in metrics.items() if math.isfinite(value)}


def ranked(trials: Iterable[Trial], objective: str, direction: str) -> list[Trial]:
    """Complete trials, best first. One that trained on the target competes only with its own kind."""
    complete = [trial for trial in trials if trial.state == "complete"]
    candidates = [trial for trial in complete if not trial.reference] or complete
    sign = -1 if direction == "maximize" else 1
    return sorted(candidates, key=lambda trial: (sign * trial.metrics[objective], trial.number))
