"""What a study says about its parameters."""

import math
import statistics
import warnings
from collections import defaultdict
from dataclasses import dataclass

import optuna

from zsda_tune.distributions import to_optuna
from zsda_tune.record import Record, dimensions_of
from zsda_tune.reporting.tables import Cell, is_number, is_one_at_a_time, trials_by_value
from zsda_tune.space import Choices
from zsda_tune.trial import Trial

MIN_TRIALS = 4
MAX_TRIALS = 400  # for fANOVA, whose time grows quickly
MATTERS_FROM = 0.05
EDGE = 0.05  # of a continuous range


@dataclass(frozen=True)
class Findings:
    importance: dict[str, float]
    """Shares that sum to 1, largest first; empty where there are too few trials to tell."""
    mattered: list[str]
    spread: float
    """From the worst complete trial to the best."""
    noise: float | None
    """The median standard error of a trial's objective over seeds."""
    edges: dict[str, str]
    """`lower` or `upper`, for each parameter whose best value is at that end of its range."""


def findings(record: Record) -> Findings:
    trials = record.ranked()
    values = [trial.metrics[record.objective] for trial in trials]
    errors = [error for trial in trials if (error := _error(trial, record.objective)) is not None]
    spread, noise = max(values) - min(values), statistics.median(errors) if errors else None
    if is_one_at_a_time(record):
        effects = {name: _effect(record, name) for name in record.editions[-1]["dimensions"]}
        importance = {name: effect / (sum(effects.values()) or 1) for name, effect in effects.items()}
    else:
        importance = _fanova(record, trials, spread)
        effects = {name: spread * math.sqrt(share) for name, share in importance.items()}
    importance = dict(sorted(importance.items(), key=lambda item: -item[1]))
    mattered = [
        name for name, share in importance.items() if share >= MATTERS_FROM and effects[name] > 2 * (noise or 0)
    ]
    return Findings(importance, mattered, spread, noise, _edges(record, trials[0]))


def _error(trial: Trial, objective: str) -> float | None:
    by_seed = defaultdict(list)
    for run in trial.runs:
        by_seed[run["seed"]].append(run["metrics"][objective])
    return Cell.over([statistics.fmean(values) for values in by_seed.values()]).error


def _effect(record: Record, parameter: str) -> float:
    trials = (trial for _, group in trials_by_value(record, parameter) for trial in group)
    values = [trial.metrics[record.objective] for trial in trials if trial.state == "complete" and not trial.reference]
    return max(values) - min(values) if values else 0.0


def _fanova(record: Record, trials: list[Trial], spread: float) -> dict[str, float]:
    edition = record.editions[-1]
    dimensions = {name: dimension for name, dimension in dimensions_of(edition).items() if dimension.size > 1}
    if len(trials) < MIN_TRIALS or not dimensions or not spread:
        return dict.fromkeys(dimensions, 0.0) if len(trials) >= MIN_TRIALS else {}
    # A parameter that a trial's method lacks counts as constant there.
    filler = {name: d.values[0] if isinstance(d, Choices) else d.low for name, d in dimensions.items()}
    study = optuna.create_study()
    for trial in trials[:: -(-len(trials) // MAX_TRIALS)]:
        if len((inside := to_optuna(filler | record.params(trial), dimensions))["params"]) == len(dimensions):
            study.add_trial(optuna.trial.create_trial(value=trial.metrics[record.objective] / spread, **inside))
    if len({trial.value for trial in study.trials}) < 2:
        return {}
    with warnings.catch_warnings(action="ignore"):
        evaluator = optuna.importance.FanovaImportanceEvaluator(n_trees=24, max_depth=7, seed=0)
        return {
            name: float(share)
            for name, share in optuna.importance.get_param_importances(study, evaluator=evaluator).items()
        }


def _edges(record: Record, best: Trial) -> dict[str, str]:
    found = {}
    for name, dimension in dimensions_of(record.editions[-1]).items():
        ends = dimension.values if isinstance(dimension, Choices) else [dimension.low, dimension.high]
        value = record.params(best).get(name)
        if value is None or dimension.size < 2 or not all(map(is_number, [value, *ends])):
            continue
        scale = math.log if getattr(dimension, "log", False) and value > 0 else float
        position = (scale(value) - scale(min(ends))) / (scale(max(ends)) - scale(min(ends)))
        margin = EDGE if dimension.size == math.inf else 0
        if not margin < position < 1 - margin:
            found[name] = "lower" if position <= margin else "upper"
    return found
