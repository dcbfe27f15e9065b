"""A classifier trained on the labelled source images alone: the paper's Φ_s."""

from dataclasses import dataclass
from typing import Any

from zsda.pipeline.context import Context
from zsda.training.batches import Batches
from zsda.training.classification import ClassifierSettings


@dataclass(frozen=True)
class SourceClassifier(ClassifierSettings):
    def run(self, ctx: Context, source: dict[str, Any]) -> dict[str, Any]:
        batches = Batches(source["images"], ctx.device, source["labels"])
        return self.fit(ctx, source, lambda: batches.labelled(self.batch_size))
