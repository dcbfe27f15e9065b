"""What the commands share: the options that say where things are, and plain tables."""

import functools
import inspect
import os
import shlex
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from zsda_tune import exits
from zsda_tune.home import Places, redact

Study = Annotated[str, typer.Argument(metavar="STUDY", help="A study's name.")]

_PLACES = {
    "home": ("DIR", "Holds all state. Default: $ZSDA_HOME or ./mlruns."),
    "data": ("DIR", "Holds data sets. Default: $ZSDA_DATA or the user's cache folder."),
    "store": ("URI", "Stage results: a folder or s3://BUCKET/PREFIX. Default: $ZSDA_STORE or in the home."),
    "storage": ("URL", "Optuna's database. Default: $ZSDA_STORAGE or in the home."),
}


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Replaces the parameter `places` by four options, and errors by messages."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def wrapper(**arguments: Any) -> None:
        places = {name: value for name in _PLACES if (value := arguments.pop(name, None))}
        with exits.handled():
            function(**arguments, **({"places": places} if "places" in signature.parameters else {}))

    parameters = [parameter for name, parameter in signature.parameters.items() if name != "places"]
    for name, (metavar, text) in _PLACES.items():
        option = typer.Option(f"--{name}", metavar=metavar, help=text, hidden="places" not in signature.parameters)
        annotation = Annotated[str | None, option]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def remember_places(places: Places) -> None:
    """Hyperparameter search for zero-shot domain adaptation. Start with: zsda sweep quickstart"""
    os.environ.update({f"ZSDA_{name.upper()}": str(value) for name, value in places.items()})


def as_options(places: Places) -> str:
    return "".join(f" --{name} {shlex.quote(redact(str(value)))}" for name, value in places.items() if name != "data")


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows)
    print("\n".join(indent + line.rstrip() for line in lines))
