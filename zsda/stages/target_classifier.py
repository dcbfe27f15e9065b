"""The paper's Φ_t: trained on synthesised target images, with the labels that Φ_s gives their pairs."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.nets.cogan import CoGAN
from zsda.nets.saved import restore
from zsda.pipeline.bounds import Count, Weight
from zsda.pipeline.context import Context
from zsda.training.batches import Batches, to_pixels
from zsda.training.classification import ClassifierSettings, load_classifier
from zsda.training.loop import inference, place

_CHUNK = 256


def synthesise(
    ctx: Context, target_branch: dict[str, Any], source_classifier: dict[str, Any], count: int
) -> tuple[Tensor, Tensor]:
    """Target-domain samples and their class probabilities."""
    generator = place(restore(CoGAN, target_branch["gan"]), ctx).eval().generator
    labeller = load_classifier(ctx, source_classifier)
    samples, labels = [], []
    with inference(ctx):
        for start in range(0, count, _CHUNK):
            source, target = generator.pairs(min(_CHUNK, count - start), target_branch["condition"])
            samples.append(to_pixels(target) if target.dim() == 4 else target.float())
            labels.append(labeller(source).float().softmax(1))
    return torch.cat(samples), torch.cat(labels)


@dataclass(frozen=True)
class TargetClassifier(ClassifierSettings):
    steps: Count = 400
    samples: Count = 12_000
    """How many pairs to synthesise."""
    noise: Weight = 0.2
    """The discriminators saw through as much noise, so nothing fainter has been checked."""

    presets: ClassVar = {
        "features": ClassifierSettings.presets["features"] | {"samples": 4000},
        "smoke": ClassifierSettings.presets["smoke"] | {"samples": 64},
        "paper": ClassifierSettings.presets["paper"] | {"samples": 200_000},
    }

    def run(self, ctx: Context, target_branch: dict[str, Any], source_classifier: dict[str, Any]) -> dict[str, Any]:
        samples, labels = synthesise(ctx, target_branch, source_classifier, self.samples)
        batches = Batches(samples, ctx.device, labels)
        described = {"images": samples, "classes": source_classifier["classes"]}
        return self.fit(ctx, described, lambda: batches.labelled(self.batch_size))


@dataclass(frozen=True)
class ConditionalTargetClassifier(TargetClassifier):
    """The same, for a method whose `cogan` draws the task of interest itself."""

    def run(self, ctx: Context, cogan: dict[str, Any], source_classifier: dict[str, Any]) -> dict[str, Any]:
        return super().run(ctx, cogan, source_classifier)
