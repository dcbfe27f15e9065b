"""CoCoGAN (Wang and Jiang, ICCV 2019), reimplemented: one coupled GAN that is told which task to draw.

Three of its four outputs have real samples to learn from. The fourth, the task of interest in the target
domain, is supervised by alignment: a task classifier must not tell it from the irrelevant task.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.nets.heads import TaskClassifier
from zsda.nets.saved import save
from zsda.pipeline.bounds import Weight
from zsda.pipeline.context import Context
from zsda.stages.cogan import CoGANSettings
from zsda.stages.target_branch import task_loss
from zsda.training.adversarial import BETA1, discriminator_loss, generator_loss, veiled
from zsda.training.batches import Batches, input_shape
from zsda.training.correspondence import Correspondence
from zsda.training.loop import Update, adam, inference, place, train
from zsda.training.pictures import COLUMNS, show_rows

INTEREST = 1.0  # the condition; its negative is the irrelevant task
SETTLING_BATCHES = 50  # leave the shared layers with the batch statistics of the task of interest


@dataclass(frozen=True)
class ConditionalCoGAN(CoGANSettings):
    lambda_align: Weight = 0.05
    """For representations from which the task cannot be told."""
    lambda_correspondence: Weight = 0.0
    """For synthesised pairs that a correspondence classifier accepts."""

    presets: ClassVar = CoGANSettings.presets | {"features": {"steps": 1000, "width": 16}}

    def run(self, ctx: Context, source: dict[str, Any], irrelevant: dict[str, Any]) -> dict[str, Any]:
        n, shape = self.batch_size, input_shape(source["images"])
        interest, *others = (
            Batches(x, ctx.device) for x in (source["images"], irrelevant["source"], irrelevant["target"])
        )
        gan = self.network(ctx, irrelevant, tasks=2)
        generator, discriminator = gan.generator, gan.discriminator
        with inference(ctx):
            high_shape = discriminator.high(discriminator.source(interest.draw(2))).shape[1:]
        task_classifier = place(TaskClassifier(high_shape, self.width), ctx)
        correspondence = Correspondence(ctx, shape)
        judging, drawing, telling = (
            adam(net.parameters(), self.lr, BETA1) for net in (discriminator, generator, task_classifier)
        )

        def judge(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
            """Logits of the three sets that have real samples, and R_h of every sample."""
            high = discriminator.high(discriminator.low(veiled(source), veiled(target)))
            logits = discriminator.verdict(high)
            return torch.cat([logits[:n, 0], logits[n : 3 * n, 1]]), high

        def confusion(interest: Tensor, irrelevant: Tensor) -> Tensor:
            return task_loss(task_classifier(irrelevant), task_classifier(interest))

        def step(_: int) -> Iterator[Update]:
            # Apart, so that batch norm keeps each task varied. In one batch, each collapses to a few images.
            content = torch.cat([generator.content(n, INTEREST), generator.content(n, -INTEREST)])
            # Alignment supervises the target's own layers. Through the shared ones it would erase the task.
            sources, targets = (
                generator.source(content),
                generator.target(torch.cat([content[:n].detach(), content[n:]])),
            )
            real, high = judge(torch.cat([interest.draw(n), others[0].draw(n)]), others[1].draw(n))
            fake = judge(sources.detach(), targets[n:].detach())[0]
            loss = discriminator_loss(real, fake)
            aligned = confusion(high[:n], high[n : 2 * n])
            yield Update(judging, loss + self.lambda_align * aligned, {"discriminator": loss})

            fake, drawn = judge(sources, targets.roll(n, 0))
            unseen, seen = drawn[3 * n :], drawn[2 * n : 3 * n]
            told = task_classifier(torch.cat([high[:n], unseen, high[n : 2 * n], seen]).detach())
            loss = task_loss(*told.chunk(2))
            yield Update(telling, loss, {"task_classifier": loss})

            loss = generator_loss(fake)
            total = loss + self.lambda_align * confusion(unseen, seen.detach())
            if self.lambda_correspondence:
                yield correspondence.update(sources[n:], targets[n:])
                total = total + self.lambda_correspondence * correspondence.loss(sources[:n], targets[:n])
            yield Update(drawing, total, {"generator": loss})

        nets = [gan, task_classifier, correspondence.net]
        train(ctx, self.steps, step, nets, [judging, drawing, telling, correspondence.optimizer])
        with inference(ctx):
            for _ in range(SETTLING_BATCHES):
                generator.content(4 * n, INTEREST)
            show_rows(
                ctx,
                "real_then_synthesised",
                interest.draw(COLUMNS),
                *generator.eval().pairs(COLUMNS, INTEREST),
            )
        return {"gan": save(gan), "condition": INTEREST}
