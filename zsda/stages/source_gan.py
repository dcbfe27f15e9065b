"""The source branch of the coupled GAN for the task of interest, trained as a GAN by itself (Eq. 1)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from torch import Tensor

from zsda.nets.cogan import CoGAN
from zsda.nets.saved import restore, save
from zsda.pipeline.bounds import BatchSize, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.adversarial import BETA1, freeze, gan_step
from zsda.training.batches import Batches
from zsda.training.loop import Update, adam, inference, place, train
from zsda.training.pictures import COLUMNS, show_rows


class SourceBranch:
    """The source branch's own training, which goes on beside Eq. 7."""

    def __init__(self, gan: CoGAN, images: Batches, anchored: bool, lr: float) -> None:
        self.gan, self.images = gan, images
        self.optimizers = []
        for net in (gan.discriminator, gan.generator):
            if anchored:
                freeze(net.source)
            trained = [*net.shared.parameters(), *([] if anchored else net.source.parameters())]
            self.optimizers.append(adam(trained, lr, BETA1))

    def judge(self, images: Tensor) -> Tensor:
        return self.gan.discriminator.shared(self.gan.discriminator.source(images))

    def step(self, count: int) -> Iterator[Update]:
        fake = self.gan.generator.source(self.gan.generator.content(count))
        return gan_step(self.judge, (self.images.draw(count),), (fake,), *self.optimizers)


@dataclass(frozen=True)
class SourceGAN:
    anchored: bool = True
    """Starts from `cogan` and keeps its private source layers fixed. The paper starts from scratch."""
    steps: Count = 1200
    batch_size: BatchSize = 32
    lr: Weight = 1e-3

    presets: ClassVar = {
        "features": {"steps": 1000},
        "smoke": {"steps": 4, "batch_size": 8},
        "paper": {"steps": 15_000, "batch_size": 64},
    }

    def run(self, ctx: Context, cogan: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
        gan = restore(CoGAN, cogan["gan"])
        if not self.anchored:
            fresh = CoGAN(**cogan["gan"]["spec"])
            fresh.generator.target, fresh.discriminator.target = (
                gan.generator.target,
                gan.discriminator.target,
            )
            gan = fresh
        branch = SourceBranch(place(gan, ctx), Batches(source["images"], ctx.device), self.anchored, self.lr)
        train(ctx, self.steps, lambda _: branch.step(self.batch_size), [gan], branch.optimizers)
        with inference(ctx):
            pairs = gan.eval().generator.pairs(COLUMNS)
            show_rows(ctx, "real_then_synthesised", branch.images.draw(COLUMNS), *pairs)
        return {"gan": save(gan), "anchored": self.anchored}
