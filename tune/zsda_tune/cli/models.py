"""Commands that make and use exports."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import zsda
from zsda_tune import api
from zsda_tune.cli.common import Study
from zsda_tune.home import Places
from zsda_tune.text import as_csv

Export = Annotated[Path, Argument(metavar="DIR", help="A folder from `zsda export`.")]
Out = Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")]


def export(
    places: Places,
    study: Study,
    out: Out,
    trial: Annotated[int | None, Option(metavar="N", help="This trial instead of the best.")] = None,
    top: Annotated[int, Option(metavar="K", help="The best K trials, in rank-1, rank-2 and so on.")] = 1,
    register: Annotated[str | None, Option(metavar="NAME", help="Adds the model to MLflow's registry.")] = None,
) -> None:
    """Writes the best trial's configuration and model."""
    print(api.export(study, out, trial=trial, top=top, register=register, **places))


def predict(folder: Export, images: Annotated[list[Path], Argument(help="Image files or folders.")]) -> None:
    """Classifies images with an export, and prints CSV."""
    rows = zsda.load(folder).predict(images).to_pylist()
    lines = ([row["path"], row["label"], round(row["confidence"], 6)] for row in rows)
    print(as_csv([["path", "label", "confidence"], *lines]), end="")


def synthesize(
    folder: Export,
    count: Annotated[int, Option(metavar="N")],
    out: Out,
    seed: Annotated[int, Option(help="The same seed gives the same images.")] = 0,
) -> None:
    """Writes labelled target-domain images from an export."""
    print(zsda.load(folder).synthesize(count, out, seed))
