"""What a sweep file may say."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from zsda import methods

MAX_TRIALS = 1_000_000


def _not_a_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_not_a_bool)]
Number = Annotated[float, BeforeValidator(_not_a_bool), Field(allow_inf_nan=False)]
Domain = Literal["gray", "color", "edge", "negative"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class _Task(Section):
    name: str | None = None
    supplementary: str | None = None


class SyntheticTask(_Task):
    interest: str
    irrelevant: str
    source: Domain
    target: Domain


class _ImageTask(_Task):
    input: Literal["auto", "pixels", "features"] = "auto"
    image_size: Annotated[Whole, Field(ge=16, le=1024, multiple_of=4)] | None = None


class FolderTask(_ImageTask):
    source: str
    irrelevant_source: str
    irrelevant_target: str
    target_test: str | None = None
    target_train: str | None = None


class DatasetTask(_ImageTask):
    dataset: str
    source: str
    target: str
    interest_classes: Any
    split_seed: Annotated[Whole, Field(ge=0)] = 0

    @field_validator("interest_classes")
    @classmethod
    def _count_or_names(cls, value: Any) -> Any:
        if isinstance(value, list) and len(value) > 1:
            return [str(name) for name in value]
        if type(value) is int and value > 1:
            return value
        raise ValueError("must be a count of 2 or more, or a list of that many class names")


TASK_FORMS: dict[str, type[_Task]] = {
    "<named>": SyntheticTask,
    "<folders>": FolderTask,
    "<dataset>": DatasetTask,
}


def _task_form(value: Any) -> str:
    keys = set(value) if isinstance(value, dict) else set(getattr(value, "model_fields_set", ()))
    return max(TASK_FORMS, key=lambda form: len(keys & set(TASK_FORMS[form].model_fields)))


TaskSpec = Annotated[
    Annotated[SyntheticTask, Tag("<named>")]
    | Annotated[FolderTask, Tag("<folders>")]
    | Annotated[DatasetTask, Tag("<dataset>")],
    Discriminator(_task_form),
]


class RangeSpec(Section):
    low: Number
    high: Number
    log: bool = False
    step: Annotated[Number, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _ordered(self) -> "RangeSpec":
        if self.low > self.high:
            raise ValueError(f"low ({self.low:g}) is above high ({self.high:g})")
        if self.log and self.low <= 0:
            raise ValueError("a log range needs low above 0")
        if self.log and self.step:
            raise ValueError("give log or step, not both")
        return self


DimensionSpec = Annotated[
    Annotated[RangeSpec, Tag("<range>")] | Annotated[list[Any], Field(min_length=1), Tag("<choices>")],
    Discriminator(lambda value: "<range>" if isinstance(value, dict | RangeSpec) else "<choices>"),
]


class SamplerSpec(BaseModel):
    """Other keys are the sampler's own options."""

    model_config = ConfigDict(extra="allow", frozen=True)
    name: Literal["tpe", "cost_aware", "random", "grid", "one_at_a_time"] = "tpe"
    seed: Annotated[Whole, Field(ge=0, lt=2**31)] = 0


class PrunerSpec(BaseModel):
    """Other keys are the pruner's own options."""

    model_config = ConfigDict(extra="allow", frozen=True)
    name: Literal["median", "percentile", "successive_halving", "hyperband", "threshold"]
    curve: str | None = None
    """A curve, as STAGE.NAME, that is better in the study's direction. Default: the objective so far."""


class Resources(Section):
    cpu: Annotated[Number, Field(gt=0)] = 1
    gpu: Annotated[Number, Field(ge=0, le=1)] | None = None


class Spec(Section):
    name: str
    method: str = methods.DEFAULT
    preset: Literal["smoke", "cpu", "paper"] = "cpu"
    task: TaskSpec | None = None
    tasks: Annotated[list[TaskSpec], Field(min_length=1)] | None = None
    params: dict[str, Any] = {}
    search: dict[str, DimensionSpec] = {}
    sampler: Annotated[SamplerSpec, BeforeValidator(_named)] = SamplerSpec()
    pruner: Annotated[PrunerSpec | None, BeforeValidator(_named)] = None
    enqueue: list[dict[str, Any]] = []
    objective: str = "score"
    direction: Literal["maximize", "minimize"] = "maximize"
    trials: Annotated[Whole, Field(ge=1, le=MAX_TRIALS)] | None = None
    seeds: Annotated[list[Annotated[Whole, Field(ge=0, lt=2**32)]], BeforeValidator(_listed), Field(min_length=1)] = [0]
    resources: Resources | None = None
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    max_concurrent: Annotated[Whole, Field(ge=1)] | None = None
    timeout: Annotated[Number, Field(gt=0)] | None = None
    trial_timeout: Annotated[Number, Field(gt=0)] | None = None

    @field_validator("name")
    @classmethod
    def _printable(cls, name: str) -> str:
        if not re.fullmatch(r"[^\x00-\x1f]{1,200}", name) or name != name.strip():
            raise ValueError("must be one line of 1 to 200 characters")
        return name

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("lists a seed twice")
        return seeds

    @model_validator(mode="after")
    def _one_kind_of_task(self) -> "Spec":
        if self.task and self.tasks:
            raise ValueError("give task or tasks, not both")
        return self

    @property
    def task_specs(self) -> list[SyntheticTask | FolderTask | DatasetTask]:
        return self.tasks or ([self.task] if self.task else [])

    @property
    def method_names(self) -> list[str]:
        searched = self.search.get("method")
        return [str(name) for name in searched] if isinstance(searched, list) else [self.method]


class Sweep(Section):
    """A checked sweep file, and where it came from."""

    spec: Spec
    label: str
    """What messages call it."""
    base: Path
    """Where its relative paths and its modules start."""
    replaced_methods: list[str] = []
    """Methods that `--set` took out. The file's settings for them are no mistakes."""
