"""Measures how much the shift matters, so that `translate` adapts no more than it must."""

from dataclasses import dataclass
from typing import Any

from zsda.pipeline.bounds import Count
from zsda.pipeline.context import Context
from zsda.stages.source_classifier import SourceClassifier
from zsda.training.batches import spread
from zsda.training.classification import apply, load_classifier
from zsda.training.gap import mean_gap, novelty

SAMPLES = 2000
NOVELTY_WEIGHT = 3


@dataclass(frozen=True)
class ShiftProbe(SourceClassifier):
    """Trains briefly on the source, and compares that network's features of the two irrelevant domains."""

    steps: Count = 150

    def run(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        encoder = load_classifier(ctx, super().run(ctx, source)).encoder
        features = [apply(ctx, encoder, spread(irrelevant[domain], SAMPLES)) for domain in ("source", "target")]
        return {"metrics": {"shift": mean_gap(*features) + NOVELTY_WEIGHT * novelty(*features)}}
