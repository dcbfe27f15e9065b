"""The accuracies that Wang and Jiang (ECCV 2020) print in their Tables 1 to 7."""

import csv
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from zsda.data.layouts import loose

METRIC = "target_accuracy"
METHOD = "shift_transfer"  # the one whose parameters it varies
CLASSES_OF_INTEREST = 10


@cache
def _figures() -> dict[tuple[str, str], dict[str, float]]:
    with Path(__file__).with_name("paper_figures.csv").open() as file:
        return {
            (row["parameter"], row["task"]): {k: float(v) for k, v in (f.split("=") for f in row["figures"].split())}
            for row in csv.DictReader(file)
        }


def _task(spec: dict[str, Any]) -> str | None:
    if "interest" in spec:
        return " ".join(spec[key] for key in ("interest", "irrelevant", "source", "target"))
    classes = spec.get("interest_classes", 0)
    is_office_home = loose(PurePath(spec.get("dataset", "")).name).startswith("officehome")
    if is_office_home and (classes if isinstance(classes, int) else len(classes)) == CLASSES_OF_INTEREST:
        return f"officehome {loose(spec['source'])} {loose(spec['target'])}"
    return None


def figure(task: dict[str, Any], parameter: str, value: Any) -> float | None:
    """The paper's figure for this task and method, or value of a parameter, if it has that cell."""
    label = f"{value:g}" if isinstance(value, float) else str(value)
    return _figures().get((parameter, _task(task) or ""), {}).get(label)
