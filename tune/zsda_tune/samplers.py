"""Chooses the next point. No point is offered twice, in one sweep or across restarts."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import optuna
from optuna.trial import TrialState

from zsda.errors import InputError
from zsda_tune.cost_aware import CostAwareSampler
from zsda_tune.costs import Costs
from zsda_tune.distributions import distribution, from_optuna, to_optuna
from zsda_tune.space import METHOD, Point, identity
from zsda_tune.spec import MAX_TRIALS, Spec

ADAPTIVE = ("tpe", "cost_aware")
DEFAULT_TRIALS = 24
ATTEMPTS = 8  # for the sampler to find a new point, before chance takes over
_PRUNERS: dict[str, Callable[..., optuna.pruners.BasePruner]] = {
    "median": optuna.pruners.MedianPruner,
    "percentile": optuna.pruners.PercentilePruner,
    "successive_halving": optuna.pruners.SuccessiveHalvingPruner,
    "hyperband": optuna.pruners.HyperbandPruner,
    "threshold": optuna.pruners.ThresholdPruner,
}


def _made(section: str, kind: Callable[..., Any], options: dict[str, Any]) -> Any:
    try:
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            return kind(**options)
    except (TypeError, ValueError) as error:
        raise InputError(f"{section}: {error}") from None


class Sampler:
    """Optuna's sampler and pruner, on a study in memory that mirrors the record within today's space."""

    def __init__(self, spec: Spec, costs: Costs, earlier_trials: int) -> None:
        self.space = space = costs.space
        self.seen: set[str] = set()
        self._asked: dict[str, optuna.Trial] = {}
        name, options = spec.sampler.name, spec.sampler.model_extra or {}
        # The same seed after a restart would replay the first points.
        seed = spec.sampler.seed + 7919 * earlier_trials
        self._chance = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed + 1))
        if name == "tpe":
            sampler = _made("sampler", optuna.samplers.TPESampler, {"constant_liar": True, "seed": seed} | options)
        elif name == "cost_aware":
            sampler = _made("sampler", partial(CostAwareSampler, costs, self.seen, seed), options)
        else:
            sampler = _made("sampler", optuna.samplers.RandomSampler, {"seed": seed} | options)
        pruner = optuna.pruners.NopPruner()
        if spec.pruner:
            pruner = _made("pruner", _PRUNERS[spec.pruner.name], spec.pruner.model_extra or {})
        self.study = optuna.create_study(direction=spec.direction, sampler=sampler, pruner=pruner, study_name=spec.name)
        self.is_exhaustive = name in ("grid", "one_at_a_time")
        self._needs_history = name in ADAPTIVE or spec.pruner is not None
        self._first = [space.completed(point) for point in space.enqueued]
        self._points = space.one_at_a_time if name == "one_at_a_time" else space.grid
        self._remaining = space.grid()
        if self.is_exhaustive:
            space.require_finite(name)
            sizes = [space.size] if name == "grid" else [d.size for d in space.dimensions.values()]
            if sum(sizes) > MAX_TRIALS:
                raise InputError(f"search: {sum(sizes):,} points are more than the limit of {MAX_TRIALS:,}")

    def unseen(self, points: Iterable[Point]) -> Iterator[Point]:
        return (point for point in points if identity(point) not in self.seen)

    def remember(self, point: Point, state: TrialState, value: float | None, reports: dict[int, float]) -> None:
        """Adds a trial from an earlier sweep."""
        if self._needs_history and state != TrialState.FAIL:
            inside = to_optuna(point, self.space.dimensions)
            if len(inside["params"]) == len(self.space.completed(point)):
                trial = optuna.trial.create_trial(state=state, value=value, intermediate_values=reports, **inside)
                self.study.add_trial(trial)

    def enqueued(self) -> Point | None:
        return next(self.unseen(self._first), None)

    def listed(self) -> Iterator[Point]:
        """Every point of a finite space that is yet to start."""
        given = set()
        for point in self.unseen(itertools.chain(self._first, self._points())):
            if (name := identity(point)) not in given:
                given.add(name)
                yield point

    def propose(self) -> Point | None:
        """A new point from the sampler, or None when the space is spent."""
        for study in [self.study] * ATTEMPTS + [self._chance] * (10 * ATTEMPTS):
            trial = study.ask()
            point = self._sample(trial)
            is_new = identity(point) not in self.seen
            if is_new and study is self.study:
                self._asked[identity(point)] = trial
            else:
                study.tell(trial, state=TrialState.FAIL)
            if is_new:
                return point
        return next(self.unseen(self._remaining), None) if self.space.size <= MAX_TRIALS else None

    def _sample(self, trial: optuna.Trial) -> Point:
        def draw(name: str) -> Any:
            dimension = self.space.dimensions[name]
            return from_optuna(dimension, trial._suggest(name, distribution(dimension)))

        point = {METHOD: draw(METHOD)} if METHOD in self.space.dimensions else {}
        return point | {name: draw(name) for name in self.space.active(self.space.method_of(point))}

    def start(self, point: Point) -> None:
        self.seen.add(key := identity(point))
        if self._needs_history and key not in self._asked:
            inside = to_optuna(point, self.space.dimensions)
            self.study.enqueue_trial(inside["params"])
            self._asked[key] = self.study.ask(inside["distributions"])

    def should_prune(self, point: Point, step: int, value: float) -> bool:
        trial = self._asked[identity(point)]
        with warnings.catch_warnings(action="ignore"):  # a retried trial reports its steps again
            trial.report(value, step)
        return trial.should_prune()

    def finish(self, point: Point, state: TrialState, value: float | None) -> None:
        if trial := self._asked.pop(identity(point), None):
            self.study.tell(trial, value, state)
