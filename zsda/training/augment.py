"""Random changes to an image's colours and texture that keep its shapes."""

import torch
from torch import Tensor
from torch.nn import functional as F

GROUP = 4  # images that share one random filter
HIDDEN = 4
MAX_BACKDROP_GAIN = 1.4


def with_noise(samples: Tensor, level: float) -> Tensor:
    """Each image gets a level of its own, up to twice `level`. Gray images stay gray, and within range."""
    if samples.dim() < 4 or not level:
        return samples + level * torch.randn_like(samples) if level else samples
    levels = 2 * level * torch.rand(len(samples), 1, 1, 1, device=samples.device)
    return (samples + levels * torch.randn_like(samples[:, :1])).clamp(-1, 1)


def random_convolution(images: Tensor) -> Tensor:
    """RandConv (Xu et al., ICLR 2021): fresh filters of size 1 to 7, half blended with the original."""
    count, _, height, width = images.shape
    size = 1 + 2 * int(torch.randint(4, ()))
    groups = -(-count // GROUP)
    filters = torch.randn(3 * groups, 3, size, size, device=images.device) / (3 * size * size) ** 0.5
    padded = F.pad(images, (size // 2,) * 4, mode="replicate")
    padded = torch.cat([padded, padded.new_zeros(groups * GROUP - count, *padded.shape[1:])])
    filtered = F.conv2d(padded.reshape(GROUP, 3 * groups, *padded.shape[2:]), filters, groups=groups)
    filtered = filtered.reshape(-1, 3, height, width)[:count].float()
    keep = (2 * torch.rand(count, 1, 1, 1, device=images.device) - 1).clamp(min=0)
    return torch.lerp(filtered, images, keep).contiguous(memory_format=torch.channels_last)


def random_painting(images: Tensor, backdrops: Tensor, gray: bool) -> Tensor:
    """Each image through an untrained painter of its own: a random two-layer network.

    The painter also sees a backdrop, a real target-domain image of something else, and its output takes that
    image's mean colour and contrast. So textures and colours are the target's, however they combine there.
    """
    count, _, side, _ = images.shape
    size = 1 + 2 * int(torch.randint(2, ()))

    def normal(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=images.device)

    first = normal(HIDDEN, 6, size * size) / (3 * size * size) ** 0.5
    first[:, :, 3:] *= MAX_BACKDROP_GAIN * torch.rand(count, 1, 1, 1, device=images.device)
    both = F.pad(torch.cat([images, _zoomed(backdrops)], 1), (size // 2,) * 4, mode="replicate")
    windows = both.contiguous().unfold(2, side, 1).unfold(3, side, 1).reshape(count, -1, side * side)
    hidden = torch.baddbmm(0.5 * normal(HIDDEN, 1), first.flatten(2), windows).relu()
    painted = torch.bmm(normal(1 if gray else 3, HIDDEN), hidden).float()
    painted = painted - painted.mean(2, keepdim=True)
    real = backdrops.flatten(2)
    mean = real.mean(2, keepdim=True)
    gain = (_spread(real - mean) + 0.02) / (_spread(painted) + 1e-3)
    return (painted * gain + mean).clamp(-1, 1).view(count, 3, side, side)


def _spread(centred: Tensor) -> Tensor:
    return centred.square().mean((1, 2), keepdim=True).sqrt()


def _zoomed(images: Tensor) -> Tensor:
    """A random part, enlarged, so that the backdrop's own object is seldom whole."""
    side = images.shape[2]
    part = int(torch.randint(side // 3, side + 1, ()))
    top, left = torch.randint(side - part + 1, (2,)).tolist()
    return F.interpolate(images[:, :, top : top + part, left : left + part], side, mode="bilinear")
