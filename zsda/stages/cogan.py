"""The coupled GAN on the irrelevant task (Eq. 2), which learns the shift between the domains."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from zsda.nets.cogan import LAYERS, CoGAN
from zsda.nets.saved import save
from zsda.pipeline.bounds import BatchSize, Between, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.adversarial import BETA1, gan_step
from zsda.training.batches import Batches, input_shape, is_gray
from zsda.training.loop import Update, adam, inference, place, train
from zsda.training.pictures import COLUMNS, show_rows

Depth = Annotated[int, Between(1, LAYERS - 1)]


@dataclass(frozen=True)
class CoGANSettings:
    generator_shared_layers: Depth = 5
    """How many of the generators' seven layers, from the first, serve both domains."""
    discriminator_shared_layers: Depth = 5
    """How many of the discriminators' seven layers, from the last, serve both domains."""
    private_noise: bool = True
    """Gives each domain's private layers noise of their own; the paper has none."""
    width: Count = 32
    steps: Count = 1400
    batch_size: BatchSize = 32
    lr: Weight = 1e-3

    presets: ClassVar = {
        "features": {"steps": 500, "width": 16},
        "smoke": {"width": 4, "steps": 4, "batch_size": 8},
        "paper": {"width": 64, "steps": 25_000, "batch_size": 64},
    }

    def network(self, ctx: Context, irrelevant: dict[str, Any], tasks: int = 1) -> CoGAN:
        depths = self.generator_shared_layers, self.discriminator_shared_layers
        gray = [is_gray(irrelevant[domain]) for domain in ("source", "target")]
        return place(CoGAN(input_shape(irrelevant["source"]), self.width, depths, self.private_noise, gray, tasks), ctx)


@dataclass(frozen=True)
class IrrelevantCoGAN(CoGANSettings):
    def run(self, ctx: Context, irrelevant: dict[str, Any]) -> dict[str, Any]:
        domains = [Batches(irrelevant[domain], ctx.device) for domain in ("source", "target")]
        gan = self.network(ctx, irrelevant)
        optimizers = [adam(net.parameters(), self.lr, BETA1) for net in (gan.discriminator, gan.generator)]

        def step(_: int) -> Iterator[Update]:
            real = tuple(domain.draw(self.batch_size) for domain in domains)
            yield from gan_step(gan.discriminator, real, gan.generator.pairs(self.batch_size), *optimizers)

        train(ctx, self.steps, step, [gan], optimizers)
        with inference(ctx):
            real = [domain.draw(COLUMNS) for domain in domains]
            show_rows(ctx, "real_then_synthesised", *real, *gan.eval().generator.pairs(COLUMNS))
        return {"gan": save(gan)}
