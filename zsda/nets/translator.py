"""An image-to-image map between the domains, too shallow to learn what the objects are."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from zsda.nets.layers import SLOPE, as_gray


def _stack(inputs: int, width: int, outputs: int, kernels: list[tuple[int, int]]) -> nn.Sequential:
    """Convolutions given as (size, dilation)."""
    layers: list[nn.Module] = []
    for index, (size, dilation) in enumerate(kernels):
        last = index == len(kernels) - 1
        conv = nn.Conv2d(
            width if index else inputs, outputs if last else width, size, 1, dilation * (size // 2), dilation
        )
        layers += [conv] if last else [conv, nn.LeakyReLU(SLOPE, inplace=True)]
    return nn.Sequential(*layers)


def _clipped(x: Tensor) -> Tensor:
    """Nearly a clamp to the pixel range. Unlike tanh, it cannot saturate and lose its gradient for good."""
    return x + 0.9 * (x.clamp(-1, 1) - x).detach()


class Translator(nn.Module):
    """`split` takes a target image apart into source-domain content and a nuisance map; `paint` undoes it."""

    def __init__(self, width: int, gray_source: bool, gray_target: bool) -> None:
        super().__init__()
        self.spec = {"width": width, "gray_source": gray_source, "gray_target": gray_target}
        self.splitter = _stack(3, width, 6, [(3, 1), (3, 2), (3, 4), (3, 1)])
        self.painter = _stack(6, width, 6, [(3, 1), (3, 1), (1, 1), (1, 1)])

    def split(self, target: Tensor) -> tuple[Tensor, Tensor]:
        content, nuisance = self.splitter(target).float().chunk(2, 1)
        coarse = F.interpolate(F.avg_pool2d(nuisance.tanh(), 2), target.shape[2:], mode="bilinear")
        return _clipped(as_gray(content) if self.spec["gray_source"] else content), coarse

    def paint(self, source: Tensor, nuisance: Tensor) -> Tensor:
        """The map also enters as a factor, which makes it easy to invert or scale it by the content."""
        offset, gain = self.painter(torch.cat([source, nuisance], 1)).float().chunk(2, 1)
        painted = offset + gain * nuisance
        return _clipped(as_gray(painted) if self.spec["gray_target"] else painted)


class PatchDiscriminator(nn.Sequential):
    """Judges each patch of about ten pixels by itself."""

    def __init__(self, width: int) -> None:
        super().__init__(
            spectral_norm(nn.Conv2d(3, width, 4, 2, 1)),
            nn.LeakyReLU(SLOPE, inplace=True),
            spectral_norm(nn.Conv2d(width, 2 * width, 4, 2, 1)),
            nn.LeakyReLU(SLOPE, inplace=True),
            nn.Conv2d(2 * width, 1, 1),
        )
