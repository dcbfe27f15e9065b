"""The error for anything that the user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause; the command line exits with status 2."""


def suggest(given: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or all of them."""
    names = sorted(known)
    if close := get_close_matches(given, names, n=1, cutoff=0.75):
        return f"Did you mean {close[0]}?"
    return f"Known: {', '.join(names) or 'none'}."
