"""The shapes in which a task hands out labelled samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

MAX_HOLDOUT = 2000
HOLDOUT_SHARE = 0.15


def holdout_rows(labels: np.ndarray) -> np.ndarray:
    """Marks the rows kept back for the score: a share of each class, and never all of one."""
    share = min(HOLDOUT_SHARE, MAX_HOLDOUT / len(labels))
    held = np.zeros(len(labels), bool)
    for label in np.unique(labels):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(labels == label))
        held[rows[: min(len(rows) - 1, max(1, round(share * len(rows))))]] = True
    return held


def labelled(images: Tensor, labels: Tensor, classes: Sequence[str]) -> dict[str, Any]:
    return {"images": images, "labels": labels, "classes": list(classes)}


def with_holdout(images: Tensor, labels: Tensor, classes: Sequence[str]) -> dict[str, Any]:
    held = torch.from_numpy(holdout_rows(labels.numpy()))
    return labelled(images[~held], labels[~held], classes) | {"holdout": labelled(images[held], labels[held], classes)}
