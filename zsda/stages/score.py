"""`score`: ranks classifiers for the target domain without any target-domain image of the task."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from zsda.pipeline.context import Context
from zsda.training.batches import spread
from zsda.training.classification import accuracy, apply, load_classifier
from zsda.training.gap import mean_gap

VERSION = 1
GAP_SAMPLES = 1000
GAP_WEIGHT = 0.3


def combined(translated_accuracy: float, random_accuracy: float, feature_gap: float) -> float:
    """The accuracies rest on painted images. The gap is measured on real ones, and discounts them."""
    return (translated_accuracy + random_accuracy) / 2 / (1 + GAP_WEIGHT * feature_gap)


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
            "feature_gap": mean_gap(*(apply(ctx, net.encoder, images) for images in domains)),
        }
        return {
            "metrics": {"score": combined(**parts), **parts, "source_accuracy": holdout_accuracy(holdout["images"])}
        }
