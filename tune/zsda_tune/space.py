"""A search space: dimensions, and the points that they span."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from zsda.errors import InputError

Point = dict[str, Any]
METHOD = "method"


def identity(point: Mapping[str, Any]) -> str:
    return json.dumps(point, sort_keys=True)


@dataclass(frozen=True)
class Choices:
    values: list[Any]

    @property
    def size(self) -> float:
        return len(self.values)

    def grid(self) -> list[Any]:
        return self.values

    def __contains__(self, value: Any) -> bool:
        return value in self.values


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool
    step: float | None
    """Always given for whole numbers, and then an int."""

    @property
    def size(self) -> float:
        if self.step is None:
            return 1 if self.low == self.high else math.inf
        return int((Decimal(str(self.high)) - Decimal(str(self.low))) // Decimal(str(self.step))) + 1

    def at(self, index: int) -> Any:
        """Decimal arithmetic, so that three steps of 0.1 are the 0.3 that a user would type."""
        return type(self.low)(Decimal(str(self.low)) + index * Decimal(str(self.step or 0)))

    def snapped(self, value: float) -> Any:
        return self.at(round((value - self.low) / self.step)) if self.step else value

    def grid(self) -> list[Any]:
        return [self.at(index) for index in range(int(self.size))]

    def __contains__(self, value: Any) -> bool:
        return type(value) in (int, float) and self.low <= value <= self.high and self.snapped(value) == value


Dimension = Choices | Range


@dataclass(frozen=True)
class Space:
    dimensions: dict[str, Dimension]
    defaults: dict[str, Point]
    """For each method, the searched parameters that it has, at their fixed or default values."""
    default_method: str
    enqueued: list[Point]
    """Partial points to try first."""

    def method_of(self, point: Point) -> str:
        return point.get(METHOD, self.default_method)

    def active(self, method: str) -> dict[str, Dimension]:
        return {name: self.dimensions[name] for name in self.defaults[method]}

    def _named(self, method: str) -> Point:
        return {METHOD: method} if METHOD in self.dimensions else {}

    def completed(self, partial: Point) -> Point:
        """The point with these values, and the defaults elsewhere."""
        method = self.method_of(partial)
        return self._named(method) | {name: partial.get(name, value) for name, value in self.defaults[method].items()}

    @property
    def size(self) -> float:
        return sum(math.prod(d.size for d in self.active(method).values()) for method in self.defaults)

    def require_finite(self, sampler: str) -> None:
        for name, dimension in self.dimensions.items():
            if dimension.size == math.inf:
                raise InputError(f"search.{name}: the {sampler} sampler needs a list of values, or a range with a step")

    def grid(self) -> Iterator[Point]:
        for method in self.defaults:
            active = self.active(method)
            for values in itertools.product(*(dimension.grid() for dimension in active.values())):
                yield self._named(method) | dict(zip(active, values, strict=True))

    def one_at_a_time(self) -> Iterator[Point]:
        """The centre, then each parameter through its values. A point may come more than once."""
        yield self.completed({})
        for method in self.defaults:
            yield self.completed(self._named(method))
            for name, dimension in self.active(method).items():
                for value in dimension.grid():
                    yield self.completed(self._named(method) | {name: value})
