"""A study's plots, as PNG files."""

import io
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zsda_tune.record import Record
from zsda_tune.reporting.findings import Findings
from zsda_tune.reporting.paper import METRIC as TARGET
from zsda_tune.reporting.tables import Table, is_number
from zsda_tune.text import short

MAX_HEAT_CELLS = 10  # along each axis
MAX_TIMELINE_TRIALS = 60
MAX_LEGEND = 8
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}

Plot = tuple[str, Figure]


def _axes(x: str, y: str, height: float = 3.4) -> tuple[Figure, Axes]:
    figure = Figure((5.6, height), dpi=110, layout="constrained")
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def _positions(axes: Axes, values: list[Any]) -> list[Any]:
    """Numbers lie on their own scale, logarithmic if they span decades; other values side by side."""
    distinct = list({short(value): value for value in values}.values())
    if not all(map(is_number, values)):
        labels = [short(value) for value in distinct]
        axes.set_xticks(range(len(labels)), [label[-30:] for label in labels], rotation=20, ha="right")
        return [labels.index(short(value)) for value in values]
    if min(values) > 0 and max(values) / min(values) > 30:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    if len(distinct) <= 6:
        axes.set_xticks(distinct, [short(value) for value in distinct])
    return values


def _curve(table: Table) -> Plot:
    figure, axes = _axes(table.parameter, table.metric)
    x = _positions(axes, [row.value for row in table.rows])
    for column, name in enumerate(table.columns):
        cells = [row.cells[column] for row in table.rows]
        mean = np.array([cell.mean if cell else np.nan for cell in cells])
        error = np.array([cell.error or 0 if cell else 0 for cell in cells])
        is_main = column == len(table.columns) - 1
        style: dict[str, Any] = {"color": "black", "linewidth": 2} if is_main else {"linewidth": 1}
        if all(is_number(row.value) for row in table.rows):
            (line,) = axes.plot(x, mean, marker="o", markersize=3, label=f" {name}", **style)
            axes.fill_between(x, mean - error, mean + error, color=line.get_color(), alpha=0.15, linewidth=0)
        else:
            axes.errorbar(x, mean, error, fmt="D" if is_main else ".", label=f" {name}", **style)
    if 1 < len(table.columns) <= MAX_LEGEND:
        figure.legend(loc="outside lower center", ncols=2, fontsize=7, frameon=False)
    return f"sensitivity {table.parameter} {table.metric}", figure


def _scatter(record: Record, parameter: str) -> Iterator[Plot]:
    if trials := [trial for trial in record.ranked() if parameter in record.params(trial)]:
        figure, axes = _axes(parameter, record.objective)
        x = _positions(axes, [record.params(trial)[parameter] for trial in trials])
        axes.scatter(x, [trial.metrics[record.objective] for trial in trials], s=12, alpha=0.7)
        yield f"sensitivity {parameter} {record.objective}", figure


def _bins(values: list[Any]) -> tuple[list[int], list[str]]:
    """Each value's bin, and the bins' labels."""
    if all(map(is_number, values)) and len(set(values)) > MAX_HEAT_CELLS:
        edges = np.unique(np.quantile(values, np.linspace(0, 1, min(MAX_HEAT_CELLS, int(len(values) ** 0.5)) + 1)))
        return np.searchsorted(edges[1:-1], values, "right").tolist(), [
            f"{a:.2g} to {b:.2g}" for a, b in itertools.pairwise(edges)
        ]
    labels = list(dict.fromkeys(map(short, sorted(values) if all(map(is_number, values)) else values)))
    return [labels.index(short(value)) for value in values], [label[-30:] for label in labels]


def _heat_map(record: Record, first: str, second: str) -> Iterator[Plot]:
    trials = [trial for trial in record.ranked() if {first, second} <= set(record.params(trial))]
    if not trials:
        return
    (xs, across), (ys, down) = (_bins([record.params(trial)[name] for trial in trials]) for name in (first, second))
    best = np.full((len(down), len(across)), np.nan)
    for trial, x, y in reversed(list(zip(trials, xs, ys, strict=True))):
        best[y, x] = trial.metrics[record.objective]
    figure, axes = _axes(first, second, 4)
    figure.colorbar(axes.imshow(best, origin="lower", aspect="auto", cmap="summer"), label=f"best {record.objective}")
    axes.set_xticks(range(len(across)), across, rotation=20, ha="right")
    axes.set_yticks(range(len(down)), down)
    for row, column in np.argwhere(np.isfinite(best)) if best.size <= 49 else ():
        axes.text(column, row, short(float(best[row, column])), ha="center", va="center", fontsize=8)
    yield "heat map", figure


def _elapsed(record: Record) -> dict[int, float]:
    """When each finished trial started, on a clock that stands still while no trial runs."""
    starts, idle, busy_until = {}, 0.0, 0.0
    for trial in sorted((trial for trial in record.trials if trial.ended), key=lambda trial: trial.started):
        idle += max(0.0, trial.started - busy_until)
        starts[trial.number], busy_until = trial.started - idle, max(busy_until, trial.ended or 0)
    return starts


def _progress(record: Record) -> Plot:
    starts = _elapsed(record)
    ends = [(starts[t.number] + (t.ended or 0) - t.started, t.metrics[record.objective]) for t in record.ranked()]
    times, values = zip(*sorted(ends), strict=True)
    better = np.maximum if record.editions[-1]["direction"] == "maximize" else np.minimum
    figure, axes = _axes("seconds", record.objective)
    axes.scatter(times, values, s=10, alpha=0.5, label="trial")
    axes.step(times, better.accumulate(values), where="post", color="black", label="best so far")
    axes.legend(frameon=False)
    return "best against time", figure


def _timeline(record: Record) -> Plot:
    starts = _elapsed(record)
    trials = [trial for trial in record.trials if trial.ended][:MAX_TIMELINE_TRIALS]
    spans: dict[str, list[tuple[int, float, float]]] = {}
    reused = []
    for trial in trials:
        for stage, use in (item for run in trial.runs for item in run["stages"].items()):
            end = starts[trial.number] + use["ended"] - trial.started
            if use["reused"]:
                reused.append((end, trial.number))
            else:
                begin = max(starts[trial.number], end - use["seconds"])
                spans.setdefault(stage, []).append((trial.number, end - begin, begin))
    figure, axes = _axes("seconds", "trial" if len(trials) == len(starts) else f"trial (the first {len(trials)})", 4.4)
    for index, (stage, bars) in enumerate(sorted(spans.items(), key=lambda item: -sum(bar[1] for bar in item[1]))):
        rows, widths, lefts = zip(*bars, strict=True)
        is_named = index < MAX_LEGEND
        axes.barh(
            rows,
            widths,
            left=lefts,
            label=f" {stage}" if is_named else None,
            color=f"C{index}" if is_named else "silver",
        )
    axes.plot([end for end, _ in reused], [row for _, row in reused], "k|", label="reused")
    axes.invert_yaxis()
    axes.locator_params("y", integer=True)
    figure.legend(loc="outside lower center", ncols=3, fontsize=7, frameon=False)
    return "timeline of stages", figure


def _figures(record: Record, tables: list[Table], found: Findings) -> Iterator[Plot]:
    yield from (_curve(table) for table in tables if len(table.rows) > 1)
    searched = list(dict.fromkeys([*found.importance, *record.editions[-1]["dimensions"]]))
    for parameter in searched:
        if all(table.parameter != parameter for table in tables):
            yield from _scatter(record, parameter)
    if len(searched) > 1:
        yield from _heat_map(record, *searched[:2])
    if found.importance:
        figure, axes = _axes(f"share of the variation in {record.objective}", "")
        axes.barh(list(found.importance)[::-1], list(found.importance.values())[::-1])
        yield "parameter importance", figure
    if both := [t.metrics for t in record.trials if t.state == "complete" and {"score", TARGET} <= set(t.metrics)]:
        figure, axes = _axes("score", TARGET)
        axes.scatter([metrics["score"] for metrics in both], [metrics[TARGET] for metrics in both], s=14, alpha=0.7)
        yield f"score against {TARGET}", figure
    yield _progress(record)
    yield _timeline(record)


def plots(record: Record, tables: list[Table], found: Findings) -> dict[str, bytes]:
    drawn = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # such as a missing glyph
        for title, figure in _figures(record, tables, found):
            figure.savefig(buffer := io.BytesIO(), format="png")
            drawn[title] = buffer.getvalue()
    return drawn
