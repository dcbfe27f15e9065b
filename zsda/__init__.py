"""Zero-shot domain adaptation: pipelines of stages, and the methods built from them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from zsda.errors import InputError
from zsda.pipeline.context import Context

if TYPE_CHECKING:
    from zsda.deploy.model import Model

__all__ = ["Context", "InputError", "load"]


def load(folder: str | os.PathLike[str]) -> Model:
    """Opens the model in an export."""
    from zsda.deploy.model import Model  # imports torch, which `zsda --help` does not need

    return Model(folder)
