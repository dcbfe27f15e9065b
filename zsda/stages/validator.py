"""The score's own translator. It is trained apart from every trial, so that all are judged alike."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.data.backbone import embed
from zsda.nets.saved import restore
from zsda.nets.translator import Translator
from zsda.pipeline.context import Context
from zsda.stages.translator import TranslatorTraining
from zsda.training.augment import random_painting
from zsda.training.batches import Batches, is_gray, to_pixels
from zsda.training.classification import apply
from zsda.training.loop import place

MIN_IMAGES = 2000  # a small holdout is painted several times over
MAX_REPEATS = 8


@dataclass(frozen=True)
class Validator(TranslatorTraining):
    def run(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        holdout = source["holdout"]["images"]
        repeats = min(MAX_REPEATS, max(1, round(MIN_IMAGES / len(holdout))))
        return self.validation_set(ctx, holdout.repeat(repeats, 1, 1, 1), irrelevant)

    def validation_set(self, ctx: Context, holdout: Tensor, irrelevant: dict[str, Any]) -> dict[str, Any]:
        net = place(restore(Translator, super().run(ctx, irrelevant)["translator"]), ctx)
        targets = Batches(irrelevant["target"], ctx.device)

        def at_random(x: Tensor) -> Tensor:
            return torch.cat([random_painting(p, targets.draw(len(p)), is_gray(targets.samples)) for p in x.split(32)])

        return {
            "translated": to_pixels(apply(ctx, lambda x: net.paint(x, net.split(targets.draw(len(x)))[1]), holdout)),
            "random": to_pixels(apply(ctx, at_random, holdout)),
        }


@dataclass(frozen=True)
class PhotographValidator(Validator):
    """Works on pixels although the trials work on features, so that it favours no backbone."""

    presets: ClassVar = Validator.presets | {"features": {"steps": 500}}

    def run(self, ctx: Context, pixels: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        return self.validation_set(ctx, pixels["holdout"], pixels)


@dataclass(frozen=True)
class ValidatorFeatures:
    """The validator's images as a trial's backbone sees them."""

    def run(self, ctx: Context, validator: dict[str, Any], backbone: dict[str, Any]) -> dict[str, Any]:
        return {name: embed(ctx, backbone, images.split(32)) for name, images in validator.items()}
