"""What a running stage is told, and what it can report."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch


@dataclass
class Context:
    """The first argument of a stage's `run`."""

    name: str
    """The stage's name in its method."""
    seed: int
    """One of the sweep's `seeds`."""
    device: torch.device
    precision: str = "fp32"
    """`fp32` or `bf16`."""
    save_checkpoint: Callable[[dict[str, Any]], None] = lambda state: None
    """Keeps tensors and JSON values until the stage finishes."""
    load_checkpoint: Callable[[], dict[str, Any] | None] = lambda: None
    """What an interrupted run of this stage last saved, or None."""
    on_log: Callable[[int, dict[str, float]], None] = lambda step, values: None
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)
    images: dict[str, torch.Tensor] = field(default_factory=dict)

    @property
    def stage_seed(self) -> int:
        """Made from the seed and the stage's name. Python, NumPy and PyTorch start from it."""
        return int.from_bytes(hashlib.sha256(f"{self.seed}/{self.name}".encode()).digest()[:4]) >> 1

    def log(self, step: int, **values: float) -> None:
        """Adds a point to each named curve."""
        numbers = {name: float(value) for name, value in values.items()}
        for name, value in numbers.items():
            self.curves.setdefault(name, []).append((int(step), value))
        self.on_log(int(step), numbers)

    def image(self, name: str, pixels: torch.Tensor) -> None:
        """Keeps a uint8 picture of shape (3, height, width) with the result."""
        self.images[name] = pixels
