"""`score`: ranks classifiers for the target domain without any target-domain image of the task."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from zsda.pipeline.context import Context
from zsda.training.batches import spread
from zsda.training.classification import accuracy, apply, load_classifier
from zsda.training.gap import mean_gap

VERSION = 3
GAP_SAMPLES = 1000
RANDOM_WEIGHT = 0.1
GAP_WEIGHT = 0.03


def combined(parts: Mapping[str, float], has_backbone: bool) -> float:
    """Random painters and the gap, which is measured on real images, catch what the validator misses.

    They weigh little, because among similar classifiers they are mostly noise. Painted photographs are a rough
    guide, and a backbone's quality shows best on the real ones.
    """
    expected = (1 - RANDOM_WEIGHT) * parts["translated_accuracy"] + RANDOM_WEIGHT * parts["random_accuracy"]
    if has_backbone:
        expected = (expected + parts["source_accuracy"]) / 2
    return expected / (1 + GAP_WEIGHT * parts["feature_gap"])


@dataclass(frozen=True)
class Score:
    def run(
        self,
        ctx: Context,
        classifier: dict[str, Any],
        validator: dict[str, Any],
        source: dict[str, Any],
        irrelevant: dict[str, Any],
        validator_features: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        net, holdout = load_classifier(ctx, classifier), source["holdout"]
        samples = validator_features or validator

        def holdout_accuracy(images: Tensor) -> float:
            return accuracy(apply(ctx, net, images), holdout["labels"].repeat(len(images) // len(holdout["labels"])))

        domains = (spread(irrelevant[domain], GAP_SAMPLES) for domain in ("source", "target"))
        parts = {
            "translated_accuracy": holdout_accuracy(samples["translated"]),
            "random_accuracy": holdout_accuracy(samples["random"]),
            "source_accuracy": holdout_accuracy(holdout["images"]),
            "feature_gap": mean_gap(*(apply(ctx, net.encoder, images) for images in domains)),
        }
        return {"metrics": {"score": combined(parts, validator_features is not None), **parts}}
