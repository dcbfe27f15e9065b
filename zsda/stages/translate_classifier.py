"""A classifier trained on source images painted into the target domain: by camera, by translator and at random."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from zsda.nets.saved import restore
from zsda.nets.translator import Translator
from zsda.pipeline.bounds import Share, Weight
from zsda.pipeline.context import Context
from zsda.pipeline.isolation import seed_torch
from zsda.training.augment import random_painting
from zsda.training.batches import Batches, is_gray, spread
from zsda.training.classification import ClassifierSettings, apply
from zsda.training.gap import NEGLIGIBLE, need_to_adapt
from zsda.training.loop import place
from zsda.training.painters import by_camera
from zsda.training.pictures import COLUMNS, show_rows

NUISANCE_MAPS = 4000
LEAST_FIT = 1 / 3  # for a camera that fits poorly, but better than the translator


@dataclass(frozen=True)
class TranslateClassifier(ClassifierSettings):
    untouched: Share = 0.125
    """The share of each batch that stays as it is."""
    camera: Share = 0.85
    """Of the rest, the share that goes through the camera, if that explains the whole shift."""
    translated: Share = 0.33
    """Of what is left then, the share that the translator paints. The others are painted at random."""
    translated_noise: Weight = 0.15
    """Added to translated images, to drown any faint trace of the source that the translator leaves."""
    full_shift: Weight = 0.8
    """A measured shift below this leaves more images untouched; below a fifth of it, all."""

    def shares(self, probed: Mapping[str, float]) -> list[int]:
        """How many images of a batch go through the camera, the translator and random painters, and how many none."""
        changeable = (1 - self.untouched) * self.batch_size
        need = need_to_adapt(probed["novel_shift"], self.full_shift)
        fit = max(probed["camera_fit"], LEAST_FIT * need * (probed["camera_lead"] > 0))
        shot = round(self.camera * fit * changeable) if probed["shift"] >= NEGLIGIBLE * self.full_shift else 0
        painted = round(need * max(0, changeable - shot))
        translated = round(self.translated * painted)
        return [shot, translated, painted - translated, self.batch_size - shot - painted]

    def run(
        self,
        ctx: Context,
        translator: dict[str, Any],
        camera: dict[str, Any],
        shift_probe: dict[str, Any],
        source: dict[str, Any],
        irrelevant: dict[str, Any],
    ) -> dict[str, Any]:
        net = place(restore(Translator, translator["translator"]), ctx).requires_grad_(False)
        batches, backdrops = (
            Batches(source["images"], ctx.device, source["labels"]),
            Batches(irrelevant["target"], ctx.device),
        )
        maps = Batches(apply(ctx, lambda y: net.split(y)[1], spread(backdrops.samples, NUISANCE_MAPS)), ctx.device)
        shoot = by_camera(ctx, camera)
        sizes = self.shares(shift_probe["metrics"])

        def translate(images: Tensor) -> Tensor:
            painted = net.paint(images, maps.draw(len(images))).clamp(-1, 1)
            noise = torch.randn_like(painted[:, :1] if is_gray(backdrops.samples) else painted)
            return (painted + self.translated_noise * noise).clamp(-1, 1)

        def paint_at_random(images: Tensor) -> Tensor:
            return random_painting(images, backdrops.draw(len(images)), is_gray(backdrops.samples))

        def batch() -> tuple[Tensor, Tensor]:
            images, labels = batches.labelled(self.batch_size)
            changes = (shoot, translate, paint_at_random, lambda untouched: untouched)
            parts = [change(part) for change, part in zip(changes, images.split(sizes), strict=True) if len(part)]
            return torch.cat(parts).contiguous(memory_format=torch.channels_last), labels

        seed_torch(ctx.stage_seed, ctx.device)  # with no shift, the model is then that of `source_only`
        model = self.fit(ctx, source, batch)
        shown = batches.draw(COLUMNS)
        show_rows(ctx, "source_camera_translated_random", shown, shoot(shown), translate(shown), paint_at_random(shown))
        return model
