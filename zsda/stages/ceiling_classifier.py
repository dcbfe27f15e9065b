"""A classifier trained on labelled target images: a reference that no zero-shot user can have."""

from dataclasses import dataclass
from typing import Any

from zsda.pipeline.context import Context
from zsda.training.batches import Batches
from zsda.training.classification import ClassifierSettings


@dataclass(frozen=True)
class CeilingClassifier(ClassifierSettings):
    def run(self, ctx: Context, target_train: dict[str, Any]) -> dict[str, Any]:
        batches = Batches(target_train["images"], ctx.device, target_train["labels"])
        return self.fit(ctx, target_train, lambda: batches.labelled(self.batch_size))
