"""A Gaussian process that guesses a point's score, built on the shape of the stage graph."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from zsda_tune.costs import Step
from zsda_tune.space import METHOD, Choices, Dimension, Point, Space

CHAINS = 8
MOVES = 6  # of each chain, whenever there are new results
STRIDE = 0.4
LENGTH = 0.7  # the typical length scale, as a share of a parameter's range
LUCK = -2.0  # the log of luck's typical variance, where that of a smooth effect is 0
WARP = 0.3


def is_ordered(dimension: Dimension) -> bool:
    return not isinstance(dimension, Choices) or all(type(choice) in (int, float) for choice in dimension.values)


def coordinate(dimension: Dimension, value: Any) -> float:
    """From 0 to 1, or the number of a choice that has no order. A parameter that a method lacks is at 0.5."""
    if isinstance(dimension, Choices):
        if not is_ordered(dimension):
            return dimension.values.index(value) if value in dimension else 0.5
        return 0.5 if value is None else sum(c < value for c in dimension.values) / max(1, dimension.size - 1)
    scale = math.log if dimension.log else float
    width = scale(dimension.high) - scale(dimension.low)
    return 0.5 if value is None or not width else (scale(value) - scale(dimension.low)) / width


def _warped(values: Sequence[float]) -> np.ndarray:
    """Squeezes the bad results together, since one collapsed run would otherwise flatten all other differences."""
    regret = np.max(values) - np.array(values)
    return -np.log1p(regret / (WARP * regret.max() + 1e-12))


class Surrogate:
    """Each stage adds an effect of its own parameters, and one of all that reach it.

    An effect is partly smooth and partly luck, so siblings share their prefix's luck. The effects' sizes and the
    parameters' length scales are sampled by Markov chains, since a few results do not settle them.
    """

    def __init__(self, space: Space, steps: Iterable[Step], random: np.random.Generator) -> None:
        self.dimensions, self.random = space.dimensions, random
        groups: list[Collection[str]] = [self.dimensions]
        for step in steps:
            groups += [(METHOD, *step.reads), [name for name in step.reads if name.startswith(f"{step.name}.")]]
        effects = {tuple(name in group for name in self.dimensions) for group in groups}
        self.effects = np.array(sorted(filter(any, effects)), float)
        self.states = random.normal(size=(CHAINS, len(self.dimensions) + 2 * len(self.effects)))

    def improvement(
        self, points: list[Point], values: list[float], running: list[Point], candidates: list[Point]
    ) -> np.ndarray:
        """Each candidate's expected gain over the highest value. Running points leave less to learn near them."""
        from scipy.special import ndtr  # slow to import, and other samplers do without

        known, y, n = self._matrix(points + running), _warped(values), len(points)
        distances = self._distances(known, known)
        scale = self._sample(distances[:, :n, :n], y)
        factor = self._factor(self.states, distances)
        between = self._covariance(self.states, self._distances(known, self._matrix(candidates)))
        across = np.linalg.solve(factor, between)
        mean = (across[:, :n] * np.linalg.solve(factor[:, :n, :n], (y - y.mean())[None, :, None])).sum(1) + y.mean()
        deviation = np.sqrt(scale[:, None] * np.maximum(2 - np.square(across).sum(1), 1e-12))
        z = (mean - y.max()) / deviation
        return (deviation * (z * ndtr(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi))).mean(0)

    def _matrix(self, points: list[Point]) -> np.ndarray:
        return np.array([[coordinate(d, point.get(name)) for name, d in self.dimensions.items()] for point in points])

    def _distances(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Squared, along each dimension."""
        apart = rows.T[:, :, None] - columns.T[:, None]
        ordered = np.array([is_ordered(dimension) for dimension in self.dimensions.values()])
        return np.where(ordered[:, None, None], np.square(apart), apart != 0)

    def _covariance(self, states: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """For each chain: 1 for the unknown mean, and up to 1 for the effects, whose smooth part is Matérn 5/2."""
        lengths, sizes = np.split(states, [len(self.dimensions)], 1)
        sizes = np.exp(sizes.reshape(len(states), 2, -1) + np.array([[0], [LUCK]]))
        smooth, luck = (sizes / sizes.sum((1, 2), keepdims=True)).transpose(1, 0, 2)
        r = np.sqrt(5 * np.tensordot(self.effects / np.square(LENGTH * np.exp(0.8 * lengths))[:, None], distances, 1))
        matern, is_shared = (1 + r + r * r / 3) * np.exp(-r), np.tensordot(self.effects, distances, 1) == 0
        return 1 + np.einsum("ce,ceij->cij", smooth, matern) + np.tensordot(luck, is_shared, 1)

    def _factor(self, states: np.ndarray, distances: np.ndarray) -> np.ndarray:
        return np.linalg.cholesky(self._covariance(states, distances) + 1e-8 * np.eye(distances.shape[1]))

    def _evidence(self, states: np.ndarray, distances: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each chain's log likelihood, and the variance that fits it best."""
        factor = self._factor(states, distances)
        residual = np.linalg.solve(factor, (y - y.mean())[None, :, None])
        scale = np.square(residual).sum((1, 2)) / max(1, len(y) - 1) + 1e-9
        return -np.log(factor.diagonal(0, 1, 2)).sum(1) - len(y) / 2 * np.log(scale), scale

    def _sample(self, distances: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Metropolis steps that leave the standard normal prior as it is (preconditioned Crank-Nicolson)."""
        likelihood, scale = self._evidence(self.states, distances, y)
        for _ in range(MOVES):
            moved = math.sqrt(1 - STRIDE**2) * self.states + STRIDE * self.random.normal(size=self.states.shape)
            new_likelihood, new_scale = self._evidence(moved, distances, y)
            taken = self.random.exponential(size=CHAINS) > likelihood - new_likelihood
            self.states[taken], likelihood[taken], scale[taken] = moved[taken], new_likelihood[taken], new_scale[taken]
        return scale
