"""Resolves `precision` and `resources`: from the file, else from the study, else from this machine."""

from collections.abc import Mapping
from typing import Any

import torch

from zsda.errors import InputError
from zsda.training.hardware import default_precision
from zsda_tune.spec import Sweep

TRIALS_PER_GPU = 4  # the networks are small, and one trial leaves most of a GPU idle


def settle(
    sweep: Sweep, recorded: Mapping[str, Any] | None = None, cluster: bool = False
) -> tuple[str, dict[str, float]]:
    """A cluster may have no worker up yet, so nothing about it is guessed from this machine."""
    spec, recorded = sweep.spec, recorded or {}
    resources = dict(recorded.get("resources", {}))
    if spec.resources:
        resources |= spec.resources.model_dump(exclude_unset=True, exclude_none=True)
    has_gpu = not cluster and torch.cuda.is_available()
    resources = {"cpu": 1.0, "gpu": 1 / TRIALS_PER_GPU if has_gpu else 0.0} | resources
    if resources["gpu"] and not (cluster or has_gpu):
        raise InputError(f"{sweep.label}: resources.gpu asks for a GPU, and this machine has none; set it to 0")
    if spec.precision != "auto":
        return spec.precision, resources
    on_gpu = bool(resources["gpu"])
    default = ("bf16" if on_gpu else "fp32") if cluster else default_precision(on_gpu)
    return recorded.get("precision", default), resources
