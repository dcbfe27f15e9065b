"""How far some images' patches are from those of a reference set: a sliced Wasserstein distance at three scales."""

import torch
from torch import Tensor
from torch.nn import functional as F

PATCH = 7
PATCHES = 1024
DIRECTIONS = 32
FLOOR = 0.01  # of variance: fainter detail than this is not magnified further


def _pyramid(images: Tensor) -> list[Tensor]:
    """Fine detail, shapes, and the whole image as one patch."""
    sides = (images.shape[2], 2 * PATCH, PATCH)
    return [F.adaptive_avg_pool2d(images, side) if side != images.shape[2] else images for side in sides]


def _patches(images: Tensor, count: int) -> Tensor:
    """From each image alike, at the same random places."""
    number, channels, side, _ = images.shape
    places = side - PATCH + 1
    corners = torch.randperm(places**2, device=images.device)[: -(-count // number)]
    steps = torch.arange(PATCH, device=images.device)
    pixels = (corners // places * side + corners % places)[:, None] + (steps[:, None] * side + steps).flatten()
    return images.flatten(2)[:, :, pixels].transpose(1, 2).reshape(-1, channels * PATCH**2)


class PatchDistance:
    """Patches are whitened as those of `sample` would be, so that fine detail counts as much as brightness."""

    def __init__(self, sample: Tensor, gray: bool) -> None:
        self.channels = 1 if gray else 3
        self.whiteners = []
        for level in _pyramid(sample[:, : self.channels]):
            variances, axes = torch.linalg.eigh(_patches(level, 16 * PATCHES).T.cov())
            self.whiteners.append(axes * (variances + FLOOR) ** -0.5)

    def __call__(self, images: Tensor, reference: Tensor) -> Tensor:
        """The two batches are equally long. Each call draws other patches and directions."""
        both = torch.cat([images[:, : self.channels], reference[:, : self.channels]])
        distances = []
        for level, whitener in zip(_pyramid(both), self.whiteners, strict=True):
            directions = whitener @ F.normalize(torch.randn(len(whitener), DIRECTIONS, device=both.device), dim=0)
            with torch.autocast(both.device.type, enabled=False):
                projected = directions.float().T @ _patches(level, 2 * PATCHES).T
            ours, theirs = projected.view(DIRECTIONS, 2, -1).sort(2).values.unbind(1)
            distances.append((ours - theirs.detach()).abs().mean())
        return torch.stack(distances).mean()
