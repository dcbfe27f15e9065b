"""A table as Markdown, LaTeX, CSV and Parquet."""

import io
import math
from collections.abc import Callable
from typing import Any

import pyarrow
import pyarrow.parquet

from zsda_tune import text
from zsda_tune.reporting.tables import Table

MISSING = "missing"
_RECORDS = pyarrow.schema(
    {
        "parameter": "string",
        "value": "string",
        "task": "string",
        "metric": "string",
        "mean": "double",
        "standard_error": "double",
        "seeds": "int64",
        "best": "bool",
        "paper": "double",
        "trial": "int64",
    }
)


def caption(table: Table) -> str:
    seeds = max((cell.seeds for row in table.rows for cell in row.cells if cell), default=1)
    noise = f"Mean ± standard error over {seeds} seeds; bold leads by more than two standard errors of the difference."
    return f"{table.metric} by {table.parameter}. {table.rule} " + (noise if seeds > 1 else "One seed, so no bold.")


def grid(table: Table, escape: Callable[[str], str], bold: str, plus_minus: str = " ± ") -> list[list[str]]:
    """The heading and the rows, with as many decimals as give the largest figure four digits."""
    largest = max((abs(cell.mean) for row in table.rows for cell in row.cells if cell), default=0) or 1
    decimals = max(2, 3 - math.floor(math.log10(largest)))
    lines = [[escape(name) for name in (table.parameter, *table.columns)]]
    for row in table.rows:
        lines.append([escape(text.short(row.value) + " (reference)" * bool(row.trial and row.trial.reference))])
        for cell, printed in zip(row.cells, row.paper, strict=True):
            figure = MISSING
            if cell:
                figure = plus_minus.join(f"{x:.{decimals}f}" for x in (cell.mean, cell.error) if x is not None)
                figure = bold % figure if cell.is_bold else figure
            lines[-1].append(figure + (f" (paper {printed:.1f})" if printed else ""))
    return lines


def markdown(table: Table) -> str:
    heading, *rows = grid(table, text.markdown, "**%s**")
    lines = (f"| {' | '.join(cells)} |\n" for cells in (heading, ["---", *["---:"] * len(table.columns)], *rows))
    return f"{text.markdown(caption(table))}\n\n{''.join(lines)}"


def latex(table: Table) -> str:
    heading, *rows = (" & ".join(cells) + r" \\" for cells in grid(table, text.latex, r"\textbf{%s}", r" $\pm$ "))
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{text.latex(caption(table))}}}",
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
        *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _records(table: Table) -> list[list[Any]]:
    return [
        [
            *(table.parameter, str(row.value), task, table.metric),
            *((cell.mean, cell.error, cell.seeds, cell.is_bold) if cell else (None, None, 0, False)),
            *(printed, row.trial.number if row.trial else None),
        ]
        for row in table.rows
        for task, cell, printed in zip(table.columns, row.cells, row.paper, strict=True)
    ]


def files(table: Table) -> dict[str, bytes]:
    """By suffix. CSV and Parquet have one row for each cell, unrounded."""
    records, buffer = _records(table), io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(zip(*records, strict=True)), schema=_RECORDS), buffer)
    written = {"md": markdown(table), "tex": latex(table), "csv": text.as_csv([_RECORDS.names, *records])}
    return {suffix: content.encode() for suffix, content in written.items()} | {"parquet": buffer.getvalue()}
