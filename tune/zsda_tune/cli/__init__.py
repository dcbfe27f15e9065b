"""The `zsda` command. Results go to standard output, and progress to standard error."""

import sys
from collections.abc import Callable

import typer

from zsda_tune import exits
from zsda_tune.cli import models, results, sweeps, upkeep
from zsda_tune.cli.common import command, remember_places

COMMANDS: dict[str, Callable[..., None]] = {
    "init": sweeps.init,
    "sweep": sweeps.sweep,
    "run": sweeps.run,
    "submit": sweeps.submit,
    "trials": results.trials,
    "logs": results.logs,
    "report": results.report,
    "ui": results.ui,
    "export": models.export,
    "predict": models.predict,
    "synthesize": models.synthesize,
    "list": upkeep.show,
    "store": upkeep.store,
    "delete": upkeep.delete,
}


def main() -> None:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(command(remember_places))
    for name, function in COMMANDS.items():
        app.command(name)(command(function))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with exits.handled():
        app(prog_name="zsda")
