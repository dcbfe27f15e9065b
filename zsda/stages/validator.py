"""The score's own painters. They are trained apart from every trial, so that all are judged alike."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.data.backbone import embed
from zsda.pipeline.context import Context
from zsda.pipeline.isolation import seed_torch
from zsda.stages.camera import CameraFitting
from zsda.stages.shift_probe import GOOD_FIT, ShiftProbe
from zsda.stages.translator import TranslatorTraining
from zsda.training.augment import random_painting
from zsda.training.batches import Batches, is_gray, to_pixels
from zsda.training.classification import apply
from zsda.training.painters import Painter, by_camera, by_translator

MIN_IMAGES = 2000  # a small holdout is painted several times over
MAX_REPEATS = 8


def _validation_set(ctx: Context, holdout: Tensor, paint: Painter, irrelevant: dict[str, Any]) -> dict[str, Any]:
    targets = Batches(irrelevant["target"], ctx.device)

    def at_random(x: Tensor) -> Tensor:
        return torch.cat([random_painting(p, targets.draw(len(p)), is_gray(targets.samples)) for p in x.split(32)])

    return {"translated": to_pixels(apply(ctx, paint, holdout)), "random": to_pixels(apply(ctx, at_random, holdout))}


@dataclass(frozen=True)
class Validator(TranslatorTraining):
    """Paints the holdout with a camera if that explains the shift, and otherwise with a translator."""

    def run(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        holdout = source["holdout"]["images"]
        repeats = min(MAX_REPEATS, max(1, round(MIN_IMAGES / len(holdout))))
        paint = self.camera(ctx, source, irrelevant) or self.translator(ctx, irrelevant)
        return _validation_set(ctx, holdout.repeat(repeats, 1, 1, 1), paint, irrelevant)

    def camera(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> Painter | None:
        """Its two trainings scale with `steps`. The stage's checkpoint and curves are the translator's alone."""
        apart = Context(ctx.name, ctx.seed, ctx.device, ctx.precision, images=ctx.images)
        scale = self.steps / TranslatorTraining.steps
        fitted = CameraFitting(steps=round(scale * CameraFitting.steps)).run(apart, irrelevant)
        probed = ShiftProbe(steps=round(scale * ShiftProbe.steps)).run(apart, source, irrelevant, fitted)
        return by_camera(ctx, fitted) if probed["metrics"]["camera_fit"] >= GOOD_FIT else None

    def translator(self, ctx: Context, irrelevant: dict[str, Any]) -> Painter:
        seed_torch(ctx.stage_seed, ctx.device)
        return by_translator(ctx, super().run(ctx, irrelevant), irrelevant["target"])


@dataclass(frozen=True)
class PhotographValidator(Validator):
    """Works on pixels although the trials work on features, so that it favours no backbone."""

    presets: ClassVar = Validator.presets | {"features": {"steps": 500}}

    def run(self, ctx: Context, pixels: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        return _validation_set(ctx, pixels["holdout"], self.translator(ctx, pixels), pixels)


@dataclass(frozen=True)
class ValidatorFeatures:
    """The validator's images as a trial's backbone sees them."""

    def run(self, ctx: Context, validator: dict[str, Any], backbone: dict[str, Any]) -> dict[str, Any]:
        return {name: embed(ctx, backbone, images.split(32)) for name, images in validator.items()}
