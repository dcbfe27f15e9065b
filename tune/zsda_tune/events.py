"""What a worker tells the driver about a running trial."""

from dataclasses import dataclass

from zsda_tune.trial import Run


@dataclass(frozen=True)
class Working:
    run: int
    """The position of the task and seed among the trial's."""
    stage: str
    waiting: bool = False


@dataclass(frozen=True)
class Logged:
    run: int
    stage: str
    step: int
    values: dict[str, float]


@dataclass(frozen=True)
class Stored:
    key: str


@dataclass(frozen=True)
class RunFinished:
    """Sent in the order of the runs."""

    run: int
    metrics: dict[str, float]


@dataclass(frozen=True)
class Ended:
    runs: list[Run]
    error: str | None
    waited: float = 0.0


Event = Working | Logged | Stored | RunFinished | Ended
