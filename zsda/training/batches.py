"""Batches from a data set that lives on the device as one tensor."""

import torch
from torch import Tensor


def to_input(samples: Tensor) -> Tensor:
    """uint8 images as three channels from -1 to 1, channels last. Feature vectors stay as they are."""
    if samples.dtype != torch.uint8:
        return samples
    pixels = samples.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
    return pixels.float().mul_(2 / 255).sub_(1)


def to_pixels(images: Tensor) -> Tensor:
    return ((images.float() + 1) * 127.5).round().clamp(0, 255).to(torch.uint8)


def input_shape(samples: Tensor) -> list[int]:
    """The shape of one sample as a network sees it."""
    return list(to_input(samples[:1]).shape[1:])


def is_gray(samples: Tensor) -> bool:
    return samples.dim() == 4 and samples.shape[1] == 1


def spread(samples: Tensor, most: int) -> Tensor:
    """At most that many samples, evenly spaced, since folders are often sorted by subject."""
    return samples[:: -(-len(samples) // most)]


class Batches:
    """Draws at random, with replacement, so that a step's batch depends on that step's seed alone."""

    def __init__(self, samples: Tensor, device: torch.device, labels: Tensor | None = None) -> None:
        self.samples = samples.to(device)
        self.labels = torch.empty(0) if labels is None else labels.to(device)

    def indices(self, count: int) -> Tensor:
        return torch.randint(len(self.samples), (count,), device=self.samples.device)

    def at(self, indices: Tensor) -> Tensor:
        return to_input(self.samples.index_select(0, indices))

    def draw(self, count: int) -> Tensor:
        return self.at(self.indices(count))

    def labelled(self, count: int) -> tuple[Tensor, Tensor]:
        indices = self.indices(count)
        return self.at(indices), self.labels[indices]
