"""Tables shaped like the paper's: methods or a parameter's values down, tasks across."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zsda_tune.record import Record, dimensions_of
from zsda_tune.reporting import paper
from zsda_tune.space import METHOD, identity
from zsda_tune.trial import Trial, ranked

MAX_VALUES = 30  # a parameter with more gets a plot and no table
MEAN = "mean"


@dataclass(frozen=True)
class Cell:
    mean: float
    error: float | None
    """The standard error over seeds, if there are several."""
    seeds: int
    is_bold: bool = False

    @classmethod
    def over(cls, values: Sequence[float]) -> "Cell":
        error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
        return cls(statistics.fmean(values), error, len(values))


@dataclass(frozen=True)
class Row:
    value: Any
    trial: Trial | None
    cells: list[Cell | None]
    paper: list[float | None]


@dataclass(frozen=True)
class Table:
    parameter: str
    metric: str
    columns: list[str]
    rows: list[Row]
    rule: str
    """Which trial stands for a row."""


def is_one_at_a_time(record: Record) -> bool:
    sampler = record.spec.get("sampler", {})
    return bool(sampler.get("name") == "one_at_a_time")


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _cells(trial: Trial | None, metric: str, tasks: int) -> list[Cell | None]:
    """One for each task, then their mean. A mean with a task missing is missing."""
    runs = trial.runs if trial else []
    seeds = len(runs) // tasks
    figures = [[run["metrics"].get(metric) for run in runs[i * seeds : (i + 1) * seeds]] for i in range(tasks)]
    whole: list[Any] = [values if values and None not in values else None for values in figures]
    if tasks > 1:
        whole.append(list(map(statistics.fmean, zip(*whole, strict=True))) if all(whole) else None)
    return [Cell.over(values) if values else None for values in whole]


def _embolden(rows: list[Row], sign: int) -> None:
    """The best of a column, where it leads every other by more than two standard errors of the difference."""
    candidates = [row for row in rows if row.trial and not row.trial.reference]
    for column in range(len(rows[0].cells)):
        cells = [(cell, row) for row in candidates if (cell := row.cells[column]) and cell.error is not None]
        if len(cells) > 1:
            (best, winner), *others = sorted(cells, key=lambda pair: -sign * pair[0].mean)
            if all(abs(best.mean - c.mean) > 2 * math.hypot(best.error or 0, c.error or 0) for c, _ in others):
                winner.cells[column] = replace(best, is_bold=True)


def trials_by_value(record: Record, parameter: str) -> list[tuple[Any, list[Trial]]]:
    """Each value with its trials. In a one-at-a-time study, only those with all else at the centre."""
    edition = record.editions[-1]
    dimensions, centred = dimensions_of(edition), is_one_at_a_time(record)
    dimension = dimensions.get(parameter)
    listed = dimension.grid() if dimension and dimension.size <= MAX_VALUES else []
    groups: dict[str, tuple[Any, list[Trial]]] = {identity({"": value}): (value, []) for value in listed}
    for trial in record.trials:
        point, method = record.params(trial), record.method(trial)
        if parameter != METHOD and (
            parameter not in point or (centred and method != _centre_method(record, parameter))
        ):
            continue
        centre = edition["centres"].get(method, {})
        others = (name for name in point if name not in (parameter, METHOD))
        if not centred or all(point[name] == centre.get(name) for name in others):
            value = method if parameter == METHOD else point[parameter]
            groups.setdefault(identity({"": value}), (value, []))[1].append(trial)
    found = list(groups.values())
    return sorted(found, key=lambda group: group[0]) if all(is_number(value) for value, _ in found) else found


def _centre_method(record: Record, parameter: str) -> str:
    edition = record.editions[-1]
    return next((m for m in (edition["method"], *edition["centres"]) if parameter in edition["centres"][m]), "")


def tables(record: Record) -> Iterator[Table]:
    edition = record.editions[-1]
    specs = record.spec.get("tasks") or [record.spec.get("task", {})]
    columns = [task["name"] for task in edition["tasks"]] + [MEAN] * (len(specs) > 1)
    reported = {name for trial in record.trials for run in trial.runs for name in run["metrics"]}
    metrics = [record.objective, *({paper.METRIC} & reported - {record.objective})]
    for parameter in dict.fromkeys([METHOD, *edition["dimensions"]]):
        groups = trials_by_value(record, parameter)
        dimension = dimensions_of(edition).get(parameter)
        if not 0 < len(groups) <= MAX_VALUES or (dimension and dimension.size == math.inf):
            continue
        rule = f"Each row is the best trial by {record.objective} of those with that value."
        if all(len(trials) <= 1 for _, trials in groups):
            rule = "Each row is one trial" + (", with all else at the centre." if is_one_at_a_time(record) else ".")
        chosen = [(value, ranked(trials, record.objective, edition["direction"])[:1]) for value, trials in groups]
        for metric in metrics:
            rows = []
            for value, best in chosen:
                trial = best[0] if best else None
                printed = [paper.figure(spec, parameter, value) if metric == paper.METRIC else None for spec in specs]
                if parameter != METHOD and (record.method(trial) if trial else edition["method"]) != paper.METHOD:
                    printed = [None] * len(specs)
                if len(specs) > 1:
                    printed.append(None if None in printed else statistics.fmean(filter(None, printed)))
                rows.append(Row(value, trial, _cells(trial, metric, len(specs)), printed))
            _embolden(rows, -1 if metric == record.objective and edition["direction"] == "minimize" else 1)
            yield Table(parameter, metric, columns, rows, rule)
