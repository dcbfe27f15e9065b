"""`translate` on a backbone's features: a head trained on the source, and moved to where the target lies."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from zsda.pipeline.bounds import Share, Weight
from zsda.pipeline.context import Context
from zsda.stages.source_classifier import SourceClassifier
from zsda.training.classification import load_classifier, model_of
from zsda.training.gap import mean_gap, need_to_adapt


@dataclass(frozen=True)
class FeatureShiftClassifier(SourceClassifier):
    """A shift mostly harms a linear head by favouring one class, so its biases are set anew.

    They make all classes equally likely at the estimated centre of the task's target features.
    """

    mean_shift: Weight = 0.8
    """How much of the shift between the irrelevant task's means is carried over."""
    target_pull: Share = 0.4
    """How far the centre is then drawn towards the irrelevant target mean."""
    full_shift: Weight = 0.3
    """A measured shift below this changes the biases less; below a fifth of it, not at all."""

    def centre(self, source: Tensor, irrelevant_source: Tensor, irrelevant_target: Tensor) -> Tensor:
        """From the three sets' means."""
        shifted = source + self.mean_shift * (irrelevant_target - irrelevant_source)
        return torch.lerp(shifted, irrelevant_target, self.target_pull)

    def run(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        net = load_classifier(ctx, super().run(ctx, source)).cpu().requires_grad_(False)
        features, labels = source["images"], source["labels"]
        balanced = torch.stack([features[labels == label].mean(0) for label in labels.unique()]).mean(0)
        centre = self.centre(balanced, irrelevant["source"].mean(0), irrelevant["target"].mean(0))
        shift = mean_gap(irrelevant["source"], irrelevant["target"])
        net.head.bias.lerp_(-net.head.weight @ centre, need_to_adapt(shift, self.full_shift))
        return model_of(net, source) | {"metrics": {"shift": shift}}
