"""The samples that the co-training classifiers see: N from the two tasks, and a pool unrelated to both."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import torch
from torch import Tensor

from zsda.pipeline.bounds import Between, Count
from zsda.pipeline.context import Context
from zsda.training.batches import to_input
from zsda.training.pictures import COLUMNS, show_rows

MAX_RATIO = 8


def corrupt(samples: Tensor, share: float) -> Tensor:
    """Replaces a patch of each image, or a run of each feature vector, with noise."""
    inside = torch.ones((len(samples),) + (1,) * (samples.dim() - 1), dtype=torch.bool)
    for axis in (2, 3) if samples.dim() == 4 else (1,):
        size = samples.shape[axis]
        length = max(1, round(share * size))
        offset = torch.arange(size) - torch.randint(size - length + 1, (len(samples), 1))
        shape = [len(samples)] + [size if a == axis else 1 for a in range(1, samples.dim())]
        inside = inside & ((offset >= 0) & (offset < length)).view(shape)
    noise = torch.randint_like(samples, 256) if samples.dtype == torch.uint8 else torch.randn_like(samples)
    return torch.where(inside, noise, samples)


def _three_channels(samples: Tensor) -> Tensor:
    return samples.expand(-1, 3, -1, -1) if samples.dim() == 4 else samples


@dataclass(frozen=True)
class Supplementary:
    samples_per_set: Count = 1000
    """The most that each of the three training sets adds to N."""
    patch: Annotated[float, Between(0.05, 1)] = 0.5
    """The side of the noise patch, as a share of the image's."""

    presets: ClassVar = {"smoke": {"samples_per_set": 24}, "paper": {"samples_per_set": 5000}}

    def run(
        self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any], photographs: dict[str, Any]
    ) -> dict[str, Any]:
        whole = [source["images"], irrelevant["source"], irrelevant["target"]]
        chosen = [torch.randperm(len(samples))[: self.samples_per_set] for samples in whole]
        sets = [_three_channels(samples[rows]) for samples, rows in zip(whole, chosen, strict=True)]
        related = torch.cat(sets)
        in_target = torch.arange(len(related)) >= len(related) - len(sets[2])

        # Row i of a pool goes through that domain's private layers. Crops and corrupted samples
        # alternate, so that every prefix is half of each.
        count = MAX_RATIO * len(related) // 4
        pools = {}
        for domain, own in (("source", related[~in_target]), ("target", related[in_target])):
            crops = _three_channels(photographs["images"])
            rows = torch.randperm(len(crops))[torch.arange(count) % len(crops)]
            corrupted = corrupt(own[torch.randint(len(own), (count,))], self.patch)
            pools[domain] = torch.stack([crops[rows], corrupted], 1).flatten(0, 1)
        show_rows(ctx, "samples", *(to_input(pool[:COLUMNS]) for pool in pools.values()))
        return {
            "interest": sets[0],
            "labels": source["labels"][chosen[0]],
            "classes": len(source["classes"]),
            "irrelevant": {"source": sets[1], "target": sets[2]},
            "pool": pools,
        }
