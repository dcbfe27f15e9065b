"""Users' text made safe for files and for other languages."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end, these two would be read as its arguments
    "*": "{*}",
    "±": r"$\pm$",
    "\n": " ",
} | {character: f"\\{character}" for character in "&%$#_{}"}


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def markdown(text: str) -> str:
    text = re.sub(r"([\\`*_\[\]|~$])", r"\\\1", " ".join(text.splitlines()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and re.match(r"[=+\-@\t\r]", cell)
        return f"'{cell}" if is_formula and not re.fullmatch(r"[+-]?\d+\.?\d*(e[+-]?\d+)?", cell) else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def file_names(names: Iterable[str]) -> list[str]:
    """For each name one that is safe, and distinct, on any file system."""
    taken: dict[str, str] = {}
    for name in names:
        stem = candidate = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "unnamed"
        number = 1
        while candidate.casefold() in taken:
            candidate = f"{stem}-{(number := number + 1)}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def short(value: Any) -> str:
    """A value for a person to read."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)
