"""A classifier trained on source images behind random convolutions. It uses no irrelevant data."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from zsda.pipeline.bounds import Share
from zsda.pipeline.context import Context
from zsda.training.augment import random_convolution
from zsda.training.batches import Batches
from zsda.training.classification import ClassifierSettings


@dataclass(frozen=True)
class RandConvClassifier(ClassifierSettings):
    filtered: Share = 0.875
    """The share of each batch that is filtered; the rest is untouched."""

    def run(self, ctx: Context, source: dict[str, Any]) -> dict[str, Any]:
        batches = Batches(source["images"], ctx.device, source["labels"])
        count = round(self.filtered * self.batch_size)

        def batch() -> tuple[Tensor, Tensor]:
            images, labels = batches.labelled(self.batch_size)
            return torch.cat([random_convolution(images[:count]), images[count:]]) if count else images, labels

        return self.fit(ctx, source, batch)
