"""An Optuna sampler that weighs each point's expected improvement against what it would cost."""

import itertools
from collections.abc import Container
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from zsda_tune.costs import Costs
from zsda_tune.distributions import distribution, from_optuna, to_optuna
from zsda_tune.space import METHOD, Choices, Dimension, Point, identity
from zsda_tune.surrogate import Surrogate, coordinate

CANDIDATES = 200
MAX_HISTORY = 80  # the best and the latest, so that a proposal takes bounded time
MIN_TRIAL_SECONDS = 2.0  # below this, thinking costs more than it saves
MIN_HISTORY = 2
MAX_CHEAP_RUN = 3  # siblings always promise a little, and would keep new prefixes from ever being tried


class CostAwareSampler(optuna.samplers.BaseSampler):
    """Candidates keep the early stages of a good trial and redraw the later ones, or the reverse, or all.

    A Gaussian process gives each its expected improvement, which is divided by the seconds that it would
    take. So cheap parameters are explored under a stored prefix until a new prefix promises more for its price.
    """

    def __init__(self, costs: Costs, seen: Container[str], seed: int, cost_weight: float = 1.0) -> None:
        if not 0 <= cost_weight <= 2:
            raise ValueError(f"cost_weight must be from 0 to 2, got {cost_weight}")
        self.costs, self.space, self.seen, self.cost_weight = costs, costs.space, seen, cost_weight
        self.random = np.random.default_rng(seed)
        self.fallback = optuna.samplers.TPESampler(seed=seed)
        self.surrogate = Surrogate(self.space, itertools.chain(*costs.steps.values()), self.random)
        self._cheap_run = 0

    def _is_worthwhile(self) -> bool:
        known = self.costs.seconds
        return not known or sum(known.values()) >= MIN_TRIAL_SECONDS

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        if not self._is_worthwhile():
            return self.fallback.infer_relative_search_space(study, trial)
        return {name: distribution(dimension) for name, dimension in self.space.dimensions.items()}

    def sample_independent(self, study: optuna.Study, trial: FrozenTrial, name: str, law: BaseDistribution) -> Any:
        return self.fallback.sample_independent(study, trial, name, law)

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not self._is_worthwhile():
            return self.fallback.sample_relative(study, trial, search_space)
        sign = 1 if study.direction == optuna.study.StudyDirection.MAXIMIZE else -1
        complete = study.get_trials(False, (TrialState.COMPLETE,))
        ordered = sorted(complete, key=lambda done: -sign * (done.value or 0))
        history = list({t.number: t for t in ordered[: MAX_HISTORY // 2] + complete[-MAX_HISTORY // 2 :]}.values())
        points = [self._point(done) for done in history]
        drawn = (self._candidate(points) for _ in range(CANDIDATES))
        candidates = [point for name, point in {identity(p): p for p in drawn}.items() if name not in self.seen]
        if not candidates:
            return {}
        if len(history) < MIN_HISTORY:
            # Nothing is known yet: a sibling of a finished trial, or else a prefix that nobody is computing.
            chosen = min(candidates, key=self.costs.remaining if history else self.costs.wait)
        else:
            running = [
                self._point(t) for t in study.get_trials(False, (TrialState.RUNNING,))[-MAX_HISTORY:] if t.params
            ]
            values = [sign * (done.value or 0) for done in history]
            chosen = self._best_buy(candidates, self.surrogate.improvement(points, values, running, candidates))
        return to_optuna(chosen, self.space.dimensions)["params"]

    def _best_buy(self, candidates: list[Point], gains: np.ndarray) -> Point:
        seconds = np.array([self.costs.remaining(point) + 0.1 for point in candidates])
        is_cheap = seconds < seconds.max() / 2
        is_barred = is_cheap & (self._cheap_run >= MAX_CHEAP_RUN)
        best = np.argmax(np.where(is_barred, -np.inf, gains / seconds**self.cost_weight))
        self._cheap_run = self._cheap_run + 1 if is_cheap[best] else 0
        return candidates[best]

    def _point(self, trial: FrozenTrial) -> Point:
        return {name: from_optuna(self.space.dimensions[name], value) for name, value in trial.params.items()}

    def _draw(self, dimension: Dimension, near: Any = None) -> Any:
        if isinstance(dimension, Choices):
            return dimension.values[self.random.integers(len(dimension.values))]
        if dimension.step and not dimension.log:
            return dimension.at(int(self.random.integers(int(dimension.size))))
        share = self.random.random()
        if near is not None and self.random.random() < 0.5:
            share = coordinate(dimension, near) + 0.1 * self.random.normal()
        low, high = dimension.low, dimension.high
        value = low * (high / low) ** share if dimension.log else low + share * (high - low)
        return dimension.snapped(min(high, max(low, value)))

    def _candidate(self, ranked: list[Point]) -> Point:
        if not ranked or self.random.random() < 0.15:
            return self.space.completed({name: self._draw(d) for name, d in self.space.dimensions.items()})
        parent = self.space.completed(ranked[int(len(ranked) * self.random.random() ** 3)])
        steps = self.costs.steps[self.space.method_of(parent)]
        prefix = steps[self.random.integers(len(steps))].reads
        keeps_prefix = self.random.random() < 0.75
        free = [name for name in parent if name != METHOD and (name in prefix) != keeps_prefix]
        changed = [name for name in free if self.random.random() < 0.7]
        return parent | {name: self._draw(self.space.dimensions[name], parent[name]) for name in changed}
