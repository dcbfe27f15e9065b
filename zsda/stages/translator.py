"""Learns to turn source images into target images, from unpaired images of the irrelevant task."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn import functional as F

from zsda.nets.saved import save
from zsda.nets.translator import PatchDiscriminator, Translator
from zsda.pipeline.bounds import BatchSize, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.adversarial import BETA1
from zsda.training.batches import Batches, is_gray
from zsda.training.loop import Update, adam, inference, place, train
from zsda.training.pictures import COLUMNS, show_rows

WINDOW = 32


def least_squares(judged: Tensor, label: float) -> Tensor:
    return (judged.float() - label).square().mean()


def _window(images: Tensor) -> Tensor:
    """The networks see only a few pixels around each, so a part of a large image teaches as much as all."""
    top, left = torch.randint(max(0, images.shape[2] - WINDOW) + 1, (2,)).tolist()
    return images[:, :, top : top + WINDOW, left : left + WINDOW]


@dataclass(frozen=True)
class TranslatorTraining:
    lambda_cycle: Weight = 3.0
    """For getting an image back after a trip through the other domain."""
    lambda_nuisance: Weight = 1.0
    """For getting the nuisance map back."""
    noise: Weight = 0.15
    """Added before each way back, so that nothing can be hidden in faint patterns."""
    width: Count = 16
    steps: Count = 1500
    batch_size: BatchSize = 16
    lr: Weight = 1.5e-3

    presets: ClassVar = {
        "smoke": {"width": 4, "steps": 3, "batch_size": 4},
        "paper": {"width": 32, "steps": 10_000, "batch_size": 32},
    }

    def run(self, ctx: Context, irrelevant: dict[str, Any]) -> dict[str, Any]:
        sources, targets = (Batches(irrelevant[domain], ctx.device) for domain in ("source", "target"))
        net = place(Translator(self.width, is_gray(sources.samples), is_gray(targets.samples)), ctx)
        judges = [place(PatchDiscriminator(2 * self.width), ctx) for _ in range(2)]
        optimizer = adam(net.parameters(), self.lr, BETA1)
        judging = adam([p for judge in judges for p in judge.parameters()], self.lr, BETA1)

        def noisy(x: Tensor) -> Tensor:
            return x + self.noise * torch.randn_like(x)

        def step(_: int) -> Iterator[Update]:
            source, target = (_window(domain.draw(self.batch_size)) for domain in (sources, targets))
            content, nuisance = net.split(target)
            painted = net.paint(source, nuisance.detach())
            verdicts = [
                judge(torch.cat([real, fake.detach()])).chunk(2)
                for judge, real, fake in zip(judges, (source, target), (content, painted), strict=True)
            ]
            loss = torch.stack([least_squares(real, 1) + least_squares(fake, 0) for real, fake in verdicts]).sum()
            yield Update(judging, loss, {"discriminators": loss})
            source_again, nuisance_again = net.split(noisy(painted))
            target_again = net.paint(noisy(content), noisy(nuisance))
            terms = {
                "adversarial": least_squares(judges[0](content), 1) + least_squares(judges[1](painted), 1),
                "cycle": F.l1_loss(source_again, source) + F.l1_loss(target_again, target),
                "nuisance": F.l1_loss(nuisance_again, nuisance.detach()),
            }
            loss = terms["adversarial"] + self.lambda_cycle * terms["cycle"] + self.lambda_nuisance * terms["nuisance"]
            yield Update(optimizer, loss, terms)

        train(ctx, self.steps, step, [net, *judges], [optimizer, judging])
        with inference(ctx):
            source, target = sources.draw(COLUMNS), targets.draw(COLUMNS)
            content, nuisance = net.split(target)
            show_rows(ctx, "source_painted_target_content", source, net.paint(source, nuisance), target, content)
        return {"translator": save(net)}
