"""The coupled GAN's layers for feature vectors.

All stay in the features' own space and start as the identity. Layers that projected onto what the irrelevant
classes need would have no room for the classes of interest.
"""

import torch
from torch import Tensor, nn

from zsda.nets.layers import SLOPE

UNITS = 4  # times `width`


def _two_layers(inputs: int, width: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, UNITS * width), nn.LeakyReLU(SLOPE), nn.Linear(UNITS * width, outputs)]


class _Correction(nn.Sequential):
    def __init__(self, size: int, width: int) -> None:
        super().__init__(*_two_layers(size, width, size))
        for parameter in self[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Scatter(nn.Module):
    """Noise of a learned size in each feature."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.scale = nn.Parameter(torch.full((size,), 0.5))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.scale * torch.randn_like(x)


def generator_layers(latent: int, size: int, width: int, count: int) -> list[nn.Module]:
    return [nn.Sequential(*_two_layers(latent, width, size)), *(_Correction(size, width) for _ in range(count - 1))]


def discriminator_layers(size: int, width: int, outputs: int, count: int) -> list[nn.Module]:
    return [*(_Correction(size, width) for _ in range(count - 1)), nn.Sequential(*_two_layers(size, width, outputs))]
