"""A classifier trained on source images painted into the target domain, by the translator and at random."""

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
from zsda.training.gap import need_to_adapt
from zsda.training.loop import place
from zsda.training.pictures import COLUMNS, show_rows

NUISANCE_MAPS = 4000


@dataclass(frozen=True)
class TranslateClassifier(ClassifierSettings):
    untouched: Share = 0.125
    """The share of each batch that stays as it is."""
    translated: Share = 0.33
    """Of the rest, the share that the translator paints. The others are painted at random."""
    translated_noise: Weight = 0.15
    """Added to translated images, to drown any faint trace of the source that the translator leaves."""
    full_shift: Weight = 0.8
    """A measured shift below this leaves more images untouched; below a fifth of it, all."""

    def run(
        self,
        ctx: Context,
        translator: dict[str, Any],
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
        need = need_to_adapt(shift_probe["metrics"]["shift"], self.full_shift)
        changed = round(need * (1 - self.untouched) * self.batch_size)
        sizes = [
            translated := round(self.translated * changed),
            changed - translated,
            self.batch_size - changed,
        ]

        def translate(images: Tensor) -> Tensor:
            painted = net.paint(images, maps.draw(len(images))).clamp(-1, 1)
            noise = torch.randn_like(painted[:, :1] if is_gray(backdrops.samples) else painted)
            return (painted + self.translated_noise * noise).clamp(-1, 1)

        def paint_at_random(images: Tensor) -> Tensor:
            return random_painting(images, backdrops.draw(len(images)), is_gray(backdrops.samples))

        def batch() -> tuple[Tensor, Tensor]:
            images, labels = batches.labelled(self.batch_size)
            changes = (translate, paint_at_random, lambda untouched: untouched)
            parts = [change(part) for change, part in zip(changes, images.split(sizes), strict=True) if len(part)]
            return torch.cat(parts).contiguous(memory_format=torch.channels_last), labels

        seed_torch(ctx.stage_seed, ctx.device)  # with no shift, the model is then that of `source_only`
        model = self.fit(ctx, source, batch)
        shown = batches.draw(COLUMNS)
        show_rows(ctx, "source_translated_random", shown, translate(shown), paint_at_random(shown))
        return model
