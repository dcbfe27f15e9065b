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
    """The stage is finished for all of the trial's tasks and seeds."""

    stage: str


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


@dataclass(frozen=True)
class Refused:
    """The data or the store is at fault. The sweep stops, and the trial runs again when it resumes."""

    reason: str
    is_bad_input: bool = True


Event = Working | Logged | Stored | RunFinished | Ended | Refused
