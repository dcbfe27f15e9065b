"""Small classifiers on a discriminator's representations."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional as F

from zsda.nets.layers import SLOPE, halved, linear


def pool_for_heads(low: Tensor) -> Tensor:
    """R_l as a vector, from a map averaged down to a side of 8 at most."""
    return (F.avg_pool2d(low, halved(low.shape[2], 3)) if low.dim() == 4 else low).flatten(1)


class CotrainingHead(nn.Sequential):
    """Three fully connected layers; the paper's have 200, 50 and one unit for each class."""

    def __init__(self, inputs: int, first: int, second: int, classes: int) -> None:
        super().__init__(
            nn.Linear(inputs, first),
            nn.ReLU(),
            nn.Linear(first, second),
            nn.ReLU(),
            nn.Linear(second, classes),
        )
        self.spec = {"inputs": inputs, "first": first, "second": second, "classes": classes}


class TaskClassifier(nn.Module):
    """Four convolutions that tell which task a representation came from; one logit a sample."""

    def __init__(self, shape: Sequence[int], width: int) -> None:
        super().__init__()
        spatial = len(shape) == 3
        layers: list[nn.Module] = []
        for inputs, stride in ((shape[0], 2), (width, 1), (width, 2)):
            layers += [linear(inputs, width, spatial, stride), nn.LeakyReLU(SLOPE)]
        self.layers = nn.Sequential(*layers, linear(width, 1, spatial))
        for parameter in self.parameters():
            if parameter.dim() > 1:
                nn.init.kaiming_normal_(parameter, SLOPE)

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x).flatten(1).mean(1)
