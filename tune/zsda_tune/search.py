"""The course of a sweep: which trial starts next, and what is recorded when one ends. Knows nothing of Ray."""

import itertools
import math
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from optuna.trial import TrialState

from zsda.errors import InputError, suggest
from zsda_tune.costs import Costs, steps_of
from zsda_tune.events import Ended, Event, Logged, Refused, RunFinished, Stored
from zsda_tune.plan import Plan
from zsda_tune.record import Record
from zsda_tune.samplers import DEFAULT_TRIALS, Sampler
from zsda_tune.schedule import Schedule
from zsda_tune.space import METHOD, Point, Space, identity
from zsda_tune.spec import MAX_TRIALS
from zsda_tune.trial import Run, Trial, finite, mean_metrics
from zsda_tune.trial_table import STATES

MAX_DEATHS = 3
ALIKE_FAILURES = 5


class Watcher:
    """Follows a sweep."""

    def started(self, trial: Trial) -> None: ...
    def heard(self, trial: Trial, event: Event) -> None: ...
    def finished(self, trial: Trial) -> None: ...


@dataclass
class _Running:
    trial: Trial
    finished_runs: list[dict[str, float]] = field(default_factory=list)


class Search:
    def __init__(self, plan: Plan, space: Space, record: Record) -> None:
        self.plan, self.space, self.record = plan, space, record
        self.watchers: Sequence[Watcher] = ()
        graphs = {method: plan.graphs(space.completed({METHOD: method}))[0] for method in space.defaults}
        self.costs = Costs(space, {method: steps_of(graph, space.defaults[method]) for method, graph in graphs.items()})
        self.sampler = Sampler(plan.spec, self.costs, len(record.trials))
        self.running: dict[int, _Running] = {}
        self.unfinished: list[Trial] = []
        self.finished = 0
        self.abandoned: str | None = None
        """The error that the first trials all failed with."""
        self._failures: list[str] | None = []  # None once any trial has completed
        self._deaths: Counter[int] = Counter()
        self._fixed = {method: plan.values(method, {}) for method in space.defaults}
        self._references = {method for method, graph in graphs.items() if graph.trains_on_target}
        for trial in record.trials:
            self._take_in(trial)
        self.budget = self._budget()

    def _take_in(self, trial: Trial) -> None:
        point = self._point_of(trial)
        if trial.state == "running":
            self.unfinished.append(trial)
        else:
            self.finished += 1
        if trial.state == "complete":
            self._failures = None
        if point is not None:
            self.sampler.seen.add(identity(point))
            if trial.state != "running":
                self.costs.learn(point, trial)
                self.sampler.remember(point, *self._outcome(trial), dict(trial.reports))

    def _point_of(self, trial: Trial) -> Point | None:
        """The trial as a point of today's space, unless it searched something that is now fixed otherwise."""
        values = self.record.values(trial)
        if (fixed := self._fixed.get(values["method"])) is None:
            return None
        dropped = (name for name in trial.params if name in fixed and name not in self.space.dimensions)
        return self.space.completed(values) if all(trial.params[name] == fixed[name][0] for name in dropped) else None

    def _outcome(self, trial: Trial) -> tuple[TrialState, float | None]:
        if trial.state != "complete":
            return STATES[trial.state], None
        if trial.reference and len(self._references) < len(self.space.defaults):
            return TrialState.FAIL, None  # its result must not draw the sampler towards it
        return TrialState.COMPLETE, trial.metrics[self.plan.spec.objective]

    def _budget(self) -> int:
        """How many trials the study should end with."""
        asked = self.plan.spec.trials or (MAX_TRIALS if self.sampler.is_exhaustive else DEFAULT_TRIALS)
        if self.sampler.is_exhaustive or self.space.size <= 10 * DEFAULT_TRIALS:
            return min(asked, len(self.record.trials) + sum(1 for _ in itertools.islice(self.sampler.listed(), asked)))
        return asked

    @property
    def remaining(self) -> int:
        """Trials that have yet to finish."""
        return 0 if self.abandoned else max(0, self.budget - self.finished)

    def next(self) -> Trial | None:
        """Starts a trial, or gives None if there is none to start now."""
        if self.remaining <= len(self.running):
            return None
        if self.unfinished:
            trial = self.unfinished.pop(0)
            # It goes on under today's file, which may have lost the parameters that it was drawn with.
            trial.params = self.space.completed(self._point_of(trial) or {})
            trial.edition, trial.started, trial.reports = len(self.record.editions) - 1, time.time(), []
        elif (point := self.choose()) is not None:
            trial = self.record.begin(point, time.time())
        else:
            self.budget = self.finished + len(self.running)
            return None
        trial.reference = self.space.method_of(trial.params) in self._references
        self.sampler.start(trial.params)
        self.running[trial.number] = _Running(trial)
        self.costs.start(trial.number, trial.params)
        for watcher in self.watchers:
            watcher.started(trial)
        return trial

    def choose(self) -> Point | None:
        if (point := self.sampler.enqueued()) is not None:
            return point
        return self._schedule.take() if self.sampler.is_exhaustive else self.sampler.propose()

    @cached_property
    def _schedule(self) -> Schedule:
        return Schedule(self.costs, itertools.islice(self.sampler.listed(), self.budget - len(self.record.trials)))

    def hear(self, number: int, events: Sequence[Event]) -> None:
        for event in events:
            if (running := self.running.get(number)) is None:
                return
            for watcher in self.watchers:
                watcher.heard(running.trial, event)
            if isinstance(event, Stored):
                self.costs.stage_done(number, event.stage)
            elif isinstance(event, Refused):
                raise (InputError if event.is_bad_input else OSError)(event.reason)
            elif isinstance(event, Ended):
                running.trial.waited = event.waited
                self._end(running.trial, event.runs, event.error)
            elif report := self._report(running, event):
                running.trial.reports.append(report)
                # A trial that has already ended has nothing left to save.
                if self.sampler.should_prune(running.trial.params, *report) and not isinstance(events[-1], Ended):
                    running.trial.state = "pruned"
                    running.trial.error = f"pruned at step {report[0]}, with {report[1]:.4g}"
                    self._record(running.trial)

    def _report(self, running: _Running, event: Event) -> tuple[int, float] | None:
        """The step and value that the pruner judges."""
        spec = self.plan.spec
        if spec.pruner and spec.pruner.curve and isinstance(event, Logged) and event.run == 0:
            stage, _, name = spec.pruner.curve.partition(".")
            if event.stage == stage and math.isfinite(event.values.get(name, math.nan)):
                return event.step, event.values[name]
        if spec.pruner and not spec.pruner.curve and isinstance(event, RunFinished):
            running.finished_runs.append(event.metrics)
            so_far = mean_metrics(running.finished_runs).get(spec.objective, math.nan)
            if math.isfinite(so_far) and event.run + 1 < len(self.plan.tasks) * len(spec.seeds):
                return event.run, so_far
        return None

    def died(self, number: int, cause: str) -> None:
        """The trial's worker is gone."""
        if running := self.running.get(number):
            self._deaths[number] += 1
            if self._deaths[number] >= MAX_DEATHS:
                self._end(running.trial, [], f"its worker died {MAX_DEATHS} times: {cause}")
            else:
                self.unfinished.append(self.running.pop(number).trial)
                self.costs.stop(number)

    def _end(self, trial: Trial, runs: list[Run], error: str | None) -> None:
        objective = self.plan.spec.objective
        metrics = {} if error else mean_metrics([run["metrics"] for run in runs])
        if not error and objective not in metrics:
            error = f"no stage reported the objective {objective}. {suggest(objective, metrics)}"
        elif not error and not math.isfinite(metrics[objective]):
            error = f"the objective {objective} is {'NaN' if math.isnan(metrics[objective]) else 'infinite'}"
        trial.state, trial.error, trial.metrics = "failed" if error else "complete", error, finite(metrics)
        trial.runs = [run | {"metrics": finite(run["metrics"])} for run in runs]
        self._record(trial)
        if not error:
            self._failures = None
        elif self._failures is not None:
            self._failures.append(re.sub(r"[\d.]+(e-?\d+)?", "N", error))
            if len(self._failures) == ALIKE_FAILURES and len(set(self._failures)) == 1:
                self.abandoned = error

    def _record(self, trial: Trial) -> None:
        trial.ended = time.time()
        self.record.finish(trial)
        del self.running[trial.number]
        self.costs.stop(trial.number)
        self.costs.learn(trial.params, trial)
        self.finished += 1
        self.sampler.finish(trial.params, *self._outcome(trial))
        for watcher in self.watchers:
            watcher.finished(trial)
