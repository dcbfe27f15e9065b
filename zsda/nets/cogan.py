"""The coupled GAN: seven layers in each network, some shared by the domains and some private."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zsda.nets import vector_gan
from zsda.nets.layers import SLOPE, as_gray, block, halved, upsample

LAYERS = 7
LATENT = 64
NOISE_CHANNELS = 4
JITTER = 0.1


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class _ToMap(nn.Module):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, x: Tensor) -> Tensor:
        return x.view(len(x), self.side, self.side, -1).permute(0, 3, 1, 2)


class _ToVector(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class _ToGray(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return as_gray(x)


class _PrivateEntry(nn.Module):
    """Widens the shared content again, and mixes in smooth noise for what varies in this domain only."""

    def __init__(self, inputs: int, outputs: int, noise: bool) -> None:
        super().__init__()
        self.noise = NOISE_CHANNELS if noise else 0
        self.mix = nn.Conv2d(inputs + self.noise, 2 * outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = x + JITTER * torch.randn_like(x)  # so that the content cannot be a faint code
        if self.noise:
            level, texture = (torch.randn(len(x), self.noise, side, side, device=x.device) for side in (1, 4))
            noise = F.interpolate(level + 0.5 * texture, x.shape[2:], mode="bilinear")
            x = torch.cat([x, noise.to(x.dtype)], 1)
        value, gate = self.mix(x).chunk(2, 1)
        return value * (1 + gate)


def _generator_layers(shape: Sequence[int], width: int) -> tuple[list[nn.Module], list[tuple[int, int]]]:
    """The layers and, after each but the last, its channels and those of a junction there."""
    side, wide, narrow = shape[1] // 4, 2 * width, max(1, width // 2)
    layers: list[nn.Module] = [
        nn.Sequential(nn.Linear(LATENT + 1, wide * side * side), _ToMap(side), nn.BatchNorm2d(wide), nn.ReLU()),
        _Residual(block(wide, wide, True)),
        nn.Sequential(upsample(wide, width), nn.BatchNorm2d(width), nn.ReLU(inplace=True)),
        _Residual(block(width, width, True)),
        nn.Sequential(upsample(width, narrow), nn.BatchNorm2d(narrow), nn.ReLU(inplace=True)),
        block(narrow, narrow, True),
        nn.Sequential(nn.Conv2d(narrow, 3, 3, padding=1), nn.Tanh()),
    ]
    return layers, [(wide, 16)] * 2 + [(width, 4)] * 2 + [(narrow, 1)] * 2


def _judging_layer(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    """No batch norm: with it, the generators collapse on sparse domains such as edges."""
    layer = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    nn.init.kaiming_normal_(next(layer.parameters()))
    return nn.Sequential(layer, nn.LeakyReLU(SLOPE, inplace=True))


def _discriminator_layers(shape: Sequence[int], width: int, outputs: int) -> list[nn.Module]:
    if len(shape) == 1:
        return vector_gan.discriminator_layers(shape[0], width, outputs, LAYERS)
    wide = 2 * width
    return [
        nn.Sequential(nn.Conv2d(3, width, 4, 2, 1), nn.LeakyReLU(SLOPE, inplace=True)),
        _Residual(_judging_layer(width, width)),
        _judging_layer(width, wide, stride=2),
        _Residual(_judging_layer(wide, wide)),
        _judging_layer(wide, wide, stride=2),
        nn.Sequential(_ToVector(), nn.Linear(wide * halved(shape[1], 3) ** 2, 2 * wide), nn.LeakyReLU(SLOPE)),
        nn.Linear(2 * wide, outputs),
    ]


class _Coupled(nn.Module):
    """The target's private layers start equal to the source's, which pairs like with like."""

    def __init__(self, shared: Sequence[nn.Module], private: Sequence[nn.Module]) -> None:
        super().__init__()
        self.shared = nn.Sequential(*shared)
        self.source = nn.Sequential(*private)
        self.target = copy.deepcopy(self.source)


class Generator(_Coupled):
    """The shared layers end in a junction with one number for each pixel.

    A wider one would hold features that only the target's layers read. Training the source branch on
    another task lets those drift, and the target images fall apart.
    """

    def __init__(self, shape: Sequence[int], width: int, shared: int, noise: bool, gray: Sequence[bool]) -> None:
        if len(shape) == 1:
            layers = vector_gan.generator_layers(LATENT + 1, shape[0], width, LAYERS)
            super().__init__(layers[:shared], [*layers[shared:], *([vector_gan.Scatter(shape[0])] if noise else [])])
            return
        layers, widths = _generator_layers(shape, width)
        units, content = widths[shared - 1]
        junction = [nn.Conv2d(units, content, 1), nn.BatchNorm2d(content, affine=False)]
        super().__init__([*layers[:shared], *junction], [_PrivateEntry(content, units, noise), *layers[shared:]])
        for private, is_gray in zip((self.source, self.target), gray, strict=True):
            if is_gray:
                private.append(_ToGray())

    def content(self, count: int, condition: float = 0.0) -> Tensor:
        """The shared layers' output for fresh noise. Only a GAN that serves two tasks has a condition."""
        z = torch.randn(count, LATENT + 1, device=next(self.parameters()).device)
        z[:, -1] = condition
        if condition:  # each task has half of the noise to itself; batch norm would take a mere constant away
            z[:, int(condition > 0) : LATENT : 2] = 0
        return self.shared(z)

    def pairs(self, count: int, condition: float = 0.0) -> tuple[Tensor, Tensor]:
        content = self.content(count, condition)
        return self.source(content), self.target(content)


class Discriminator(_Coupled):
    """`source` and `target` give the paper's low-level representation R_l."""

    def __init__(self, shape: Sequence[int], width: int, shared: int, outputs: int) -> None:
        layers = _discriminator_layers(shape, width, outputs)
        super().__init__(layers[LAYERS - shared :], layers[: LAYERS - shared])

    def low(self, source: Tensor, target: Tensor) -> Tensor:
        """Both domains as one batch, for one pass through the shared layers."""
        return torch.cat([self.source(source), self.target(target)])

    def high(self, low: Tensor) -> Tensor:
        """R_h: the output of the first shared layer."""
        return self.shared[0](low)

    def verdict(self, high: Tensor) -> Tensor:
        return self.shared[1:](high)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        return self.shared(self.low(source, target))


class CoGAN(nn.Module):
    def __init__(
        self,
        shape: Sequence[int],
        width: int,
        shared_layers: Sequence[int],
        private_noise: bool,
        gray: Sequence[bool],
        tasks: int = 1,
    ) -> None:
        """`shared_layers` is for the generator and the discriminator, `gray` for the source and the target."""
        super().__init__()
        self.spec: dict[str, Any] = {
            "shape": list(shape),
            "width": width,
            "shared_layers": list(shared_layers),
            "private_noise": private_noise,
            "gray": list(gray),
            "tasks": tasks,
        }
        self.generator = Generator(shape, width, shared_layers[0], private_noise, gray)
        self.discriminator = Discriminator(shape, width, shared_layers[1], tasks)
