"""Crops of photographs that have nothing to do with either task."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch

from zsda.data.domains import crops
from zsda.data.images import batches
from zsda.pipeline.context import Context
from zsda.pipeline.files import Files


@dataclass(frozen=True)
class Photographs:
    files: Files
    side: int
    count: int = 6000

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        paths = self.files.paths()
        chosen = [paths[row] for row in torch.randperm(len(paths))[: min(self.count, 1000)]]
        scaled = torch.cat(list(batches(chosen, len(chosen), max(128, 2 * self.side), ctx.name)))
        return {"images": crops(list(scaled.permute(0, 2, 3, 1).numpy()), self.count, self.side)}
