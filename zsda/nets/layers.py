"""Layers that work on feature maps or, with `spatial=False`, on vectors."""

import torch
from torch import Tensor, nn

SLOPE = 0.2


def linear(inputs: int, outputs: int, spatial: bool, stride: int = 1, bias: bool = True) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, stride, 1, bias=bias) if spatial else nn.Linear(inputs, outputs, bias)


def block(inputs: int, outputs: int, spatial: bool, stride: int = 1) -> nn.Sequential:
    """A linear map, batch norm and a rectifier."""
    return nn.Sequential(
        linear(inputs, outputs, spatial, stride, bias=False),
        nn.BatchNorm2d(outputs) if spatial else nn.BatchNorm1d(outputs),
        nn.ReLU(inplace=True),
    )


def upsample(inputs: int, outputs: int) -> nn.Sequential:
    """Doubles the side by pixel shuffle. The four sub-pixels start equal (ICNR), so no checkerboard forms."""
    conv = nn.Conv2d(inputs, 4 * outputs, 3, padding=1)
    for tensor in conv.parameters():
        tensor.data = tensor.data[:outputs].repeat_interleave(4, 0)
    return nn.Sequential(conv, nn.PixelShuffle(2))


def halved(side: int, times: int) -> int:
    """The side after that many convolutions of stride 2."""
    return -(-side // 2**times)


def as_gray(images: Tensor) -> Tensor:
    """The first channel in all three. A network that draws a gray domain need not learn to keep them equal."""
    return images[:, :1].expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
