"""GAN losses, and the alternating step that the coupled GAN's stages share."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Optimizer

from zsda.training.loop import Update

REAL_LABEL = 0.9
BETA1 = 0.5
INSTANCE_NOISE = 0.2


def log_loss(logits: Tensor, label: float) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits.float(), torch.full_like(logits, label, dtype=torch.float))


def discriminator_loss(real: Tensor, fake: Tensor) -> Tensor:
    """Eqs. 1 and 2 on logits, with a softened label for real samples."""
    return log_loss(real, REAL_LABEL) + log_loss(fake, 0.0)


def generator_loss(fake: Tensor) -> Tensor:
    """The non-saturating form of Eqs. 1 and 2."""
    return log_loss(fake, 1.0)


def veiled(samples: Tensor) -> Tensor:
    """Noise on all that a discriminator sees keeps it from winning outright."""
    return samples + INSTANCE_NOISE * torch.randn_like(samples)


def gan_step(
    judge: Callable[..., Tensor],
    real: tuple[Tensor, ...],
    fake: tuple[Tensor, ...],
    discriminator: Optimizer,
    generator: Optimizer,
) -> Iterator[Update]:
    """Updates the discriminator, then the generator, on one generated batch for each domain."""
    real, fake = tuple(map(veiled, real)), tuple(map(veiled, fake))
    verdicts = judge(*(torch.cat([r, f.detach()]) for r, f in zip(real, fake, strict=True)))
    loss = discriminator_loss(*verdicts.view(len(real), 2, -1).unbind(1))
    yield Update(discriminator, loss, {"discriminator": loss})
    loss = generator_loss(judge(*fake))
    yield Update(generator, loss, {"generator": loss})


def freeze(*modules: nn.Module) -> None:
    """Makes each a fixed function: neither its weights nor its batch statistics move."""
    for module in modules:
        module.eval().requires_grad_(False)
