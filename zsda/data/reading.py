"""The stages that turn a user's images into a task's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.data.backbone import embed
from zsda.data.collection import Collection
from zsda.data.images import batches
from zsda.data.splits import labelled
from zsda.pipeline.context import Context


@dataclass(frozen=True)
class Read:
    """All of a collection as pixels or, given a backbone, as features."""

    images: Collection
    side: int

    seeded: ClassVar = False

    def run(self, ctx: Context, backbone: dict[str, Any] | None = None) -> dict[str, Any]:
        decoded = batches(self.images, len(self.images), self.side, ctx.name)
        if backbone:
            return {"images": embed(ctx, backbone, decoded)}
        pixels = torch.empty(len(self.images), 3, self.side, self.side, dtype=torch.uint8)
        done, gray = 0, True
        for batch in decoded:
            pixels[done : done + len(batch)] = batch
            done, gray = done + len(batch), gray and bool((batch == batch[:, :1]).all())
        return {"images": pixels[:, :1] if gray else pixels}


@dataclass(frozen=True)
class Embed:
    """Features of images that another stage made."""

    seeded: ClassVar = False

    def run(self, ctx: Context, pixels: dict[str, Any], backbone: dict[str, Any]) -> dict[str, Any]:
        return {"images": embed(ctx, backbone, pixels["images"].split(32))}


@dataclass(frozen=True)
class Rows:
    """Some rows of what `Read` gave, and their class numbers."""

    positions: Sequence[int]
    labels: Sequence[int] = ()

    def of(self, read: dict[str, Any]) -> Tensor:
        images = read["images"]
        return images if len(self.positions) == len(images) else images[list(self.positions)]


@dataclass(frozen=True)
class SelectLabelled:
    rows: Rows
    classes: Sequence[str]
    holdout: Rows | None = None

    seeded: ClassVar = False

    def run(self, ctx: Context, read: dict[str, Any], held: dict[str, Any] | None = None) -> dict[str, Any]:
        """The holdout's rows are those of `held`, if it was read apart."""

        def part(rows: Rows, whole: dict[str, Any]) -> dict[str, Any]:
            return labelled(rows.of(whole), torch.tensor(rows.labels), self.classes)

        return part(self.rows, read) | ({"holdout": part(self.holdout, held or read)} if self.holdout else {})


@dataclass(frozen=True)
class SelectIrrelevant:
    source_rows: Rows
    target_rows: Rows

    seeded: ClassVar = False

    def run(self, ctx: Context, source: dict[str, Any], target: dict[str, Any]) -> dict[str, Any]:
        return {"source": self.source_rows.of(source), "target": self.target_rows.of(target)}


@dataclass(frozen=True)
class KnownLabels:
    """The classes of the irrelevant target images, for the baseline that pretrains on them."""

    labels: Sequence[int]

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        return {"target": torch.tensor(self.labels)}


@dataclass(frozen=True)
class ReadPixels:
    """Pixels for the validator, which is the same whatever backbone a trial uses."""

    source: Collection
    target: Collection
    holdout: Collection
    side: int

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        return {
            name: Read(getattr(self, name), self.side).run(ctx)["images"] for name in ("source", "target", "holdout")
        }
