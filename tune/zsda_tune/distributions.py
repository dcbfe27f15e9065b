"""A space and its points in Optuna's terms."""

import json
from collections.abc import Mapping
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from zsda_tune.space import Choices, Dimension, Point


def _scalar(value: Any) -> Any:
    """Optuna's choices cannot be lists or dicts."""
    return json.dumps(value) if isinstance(value, list | dict) else value


def distribution(dimension: Dimension) -> BaseDistribution:
    if isinstance(dimension, Choices):
        return CategoricalDistribution([_scalar(value) for value in dimension.values])
    high = dimension.at(int(dimension.size) - 1) if dimension.step else dimension.high
    if isinstance(dimension.step, int):
        return IntDistribution(int(dimension.low), int(high), dimension.log, dimension.step)
    return FloatDistribution(dimension.low, high, dimension.log, dimension.step)


def from_optuna(dimension: Dimension, value: Any) -> Any:
    if isinstance(dimension, Choices):
        return dimension.values[[_scalar(choice) for choice in dimension.values].index(value)]
    return dimension.snapped(value)


def to_optuna(point: Point, dimensions: Mapping[str, Dimension]) -> dict[str, Any]:
    """Arguments for `create_trial`. Values outside today's space are left out, as Optuna refuses them."""
    inside = [name for name, value in point.items() if name in dimensions and value in dimensions[name]]
    return {
        "params": {name: _scalar(point[name]) for name in inside},
        "distributions": {name: distribution(dimensions[name]) for name in inside},
    }
