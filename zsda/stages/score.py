"""`score`: an estimate of target accuracy that needs no target-domain image of the task."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from zsda.pipeline.context import Context
from zsda.training.batches import spread
from zsda.training.classification import accuracy, apply, load_classifier
from zsda.training.gap import mean_gap

VERSION = 1
GAP_SAMPLES = 1000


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

        features = (apply(ctx, net.encoder, spread(irrelevant[domain], GAP_SAMPLES)) for domain in ("source", "target"))
        parts = {
            "translated_accuracy": holdout_accuracy(samples["translated"]),
            "random_accuracy": holdout_accuracy(samples["random"]),
            "source_accuracy": holdout_accuracy(holdout["images"]),
            "feature_gap": mean_gap(*features),
            "consistency": accuracy(apply(ctx, net, samples["real"]), apply(ctx, net, samples["content"]).argmax(1)),
        }
        return {"metrics": {"score": parts["translated_accuracy"]} | parts}
