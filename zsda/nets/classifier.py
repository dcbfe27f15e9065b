"""The classifier that every method ends in."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from zsda.nets.layers import block, halved


class _Adapter(nn.Linear):
    """A linear map that starts as the identity."""

    def __init__(self, size: int) -> None:
        super().__init__(size, size)
        nn.init.eye_(self.weight)


class Classifier(nn.Module):
    """A small convolutional network on pixels, or a linear head on a backbone's features.

    `adapter` puts a layer before the linear head, for methods that train an encoder.
    """

    def __init__(self, shape: Sequence[int], classes: int, width: int, adapter: bool = False) -> None:
        super().__init__()
        self.spec: dict[str, Any] = {"shape": list(shape), "classes": classes, "width": width, "adapter": adapter}
        if len(shape) == 1:
            size = shape[0]
            self.encoder = nn.Sequential(_Adapter(size) if adapter else nn.Identity())
        else:
            size, wide = 4 * width, 2 * width
            # Large images lose resolution in the first layer; at 16 pixels there is none to spare.
            stride = 2 if shape[1] > 16 else 1
            first = nn.Conv2d(3, width, 3 + stride // 2, stride, 1, bias=False)
            self.encoder = nn.Sequential(
                nn.Sequential(first, nn.BatchNorm2d(width), nn.ReLU(inplace=True)),
                block(width, width, True),
                block(width, wide, True, stride=2),
                block(wide, wide, True),
                block(wide, wide, True, stride=2),
                nn.Sequential(nn.Flatten(), block(wide * halved(shape[1] // stride, 2) ** 2, size, False)),
            )
        self.head = nn.Linear(size, classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.encoder(x))

    def cut(self, layers: int) -> tuple[nn.Module, nn.Module]:
        """The first layers and all the rest, sharing this network's weights."""
        return self.encoder[:layers], nn.Sequential(self.encoder[layers:], self.head)
