"""A study's trials as rows."""

import json
from typing import TYPE_CHECKING, Any

from zsda_tune.record import Record
from zsda_tune.text import as_csv

if TYPE_CHECKING:
    import pyarrow

Row = dict[str, Any]
_FIXED = ("number", "state", "best", "seconds", "error")


def rows(record: Record) -> list[Row]:
    best = [trial.number for trial in record.ranked()[:1]]
    return [
        {
            "number": trial.number,
            "state": trial.state,
            "params": record.params(trial),
            "metrics": trial.metrics,
            "best": trial.number in best,
            "error": trial.error,
            "seconds": round(trial.ended - trial.started, 3) if trial.ended else None,
            "runs": [
                {
                    "task": run["task"],
                    "seed": run["seed"],
                    "metrics": run["metrics"],
                    "computed": [name for name, use in run["stages"].items() if not use["reused"]],
                    "reused": [name for name, use in run["stages"].items() if use["reused"]],
                }
                for run in trial.runs
            ],
        }
        for trial in record.trials
    ]


def columns(listed: list[Row]) -> dict[str, list[Any]]:
    """One column for each parameter and metric. A metric whose name is taken becomes `metrics.NAME`."""
    table = {name: [row[name] for row in listed] for name in _FIXED[:3]}
    for section in ("params", "metrics"):
        for name in dict.fromkeys(name for row in listed for name in row[section]):
            title = f"{section}.{name}" if name in table or name in _FIXED else name
            table[title] = _uniform([row[section].get(name) for row in listed])
    return table | {name: [row[name] for row in listed] for name in _FIXED[3:]}


def _uniform(values: list[Any]) -> list[Any]:
    """A column has one type, so lists and mixed choices become text."""
    kinds = {type(value) for value in values if value is not None}
    if kinds <= {int, float} or kinds in ({str}, {bool}):
        return values
    return [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]


def arrow(listed: list[Row]) -> "pyarrow.Table":
    import pyarrow

    types = dict(zip(_FIXED, ("int64", "string", "bool", "double", "string"), strict=True))
    return pyarrow.table({name: pyarrow.array(values, types.get(name)) for name, values in columns(listed).items()})


def csv(listed: list[Row]) -> str:
    table = columns(listed)
    return as_csv([table, *zip(*table.values(), strict=True)])
