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
    image's colours. So textures and colours are the target's, however they combine there.
    """
    count, _, side, _ = images.shape
    size = 1 + 2 * int(torch.randint(2, ()))
    first, bias, last = _painters(count, size, 1 if gray else 3, images.device)
    both = F.pad(torch.cat([images, _zoomed(backdrops)], 1), (size // 2,) * 4, mode="replicate")
    windows = both.contiguous().unfold(2, side, 1).unfold(3, side, 1).reshape(count, -1, side * side)
    painted = torch.bmm(last, torch.baddbmm(bias, first, windows).relu()).float()
    painted, real = painted - painted.mean(2, keepdim=True), backdrops.flatten(2)[:, : painted.shape[1]]
    half = count // 2
    matched = [_with_histogram(painted[:half], real[:half]), _with_contrast(painted[half:], real[half:])]
    return torch.cat(matched).expand(-1, 3, -1).reshape(count, 3, side, side)


def _painters(count: int, size: int, channels: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Half of those that see neighbouring pixels respond only to change, and not to brightness."""

    def uniform() -> Tensor:
        return torch.rand(count, 1, 1, 1, device=device)

    first = torch.randn(count, HIDDEN, 6, size * size, device=device) / (3 * size * size) ** 0.5
    bias, last = 0.5 * torch.randn(count, HIDDEN, 1, device=device), torch.randn(count, channels, HIDDEN, device=device)
    high_pass = (uniform() < 0.5) & (size > 1)
    first = first - high_pass * first.mean(3, keepdim=True)
    first[:, :, 3:] *= MAX_BACKDROP_GAIN * uniform() * torch.where(high_pass, uniform() ** 2, 1)
    return first.flatten(2), bias * ~high_pass[:, 0], torch.where(high_pass[:, 0], last.abs(), last)


def _with_contrast(centred: Tensor, real: Tensor) -> Tensor:
    mean = real.mean(2, keepdim=True)
    return (centred * (_spread(real - mean) + 0.02) / (_spread(centred) + 1e-3) + mean).clamp(-1, 1)


def _with_histogram(centred: Tensor, real: Tensor) -> Tensor:
    """The real image's pixel values in the painted image's order, turned so that the two skew alike."""
    skews = [x.pow(3).sum((1, 2), keepdim=True) for x in (centred, real - real.mean(2, keepdim=True))]
    turned = torch.where(skews[0] * skews[1] < 0, -centred, centred) + 1e-3 * torch.randn_like(centred[:, :1])
    return torch.empty_like(centred).scatter_(2, turned.argsort(2), real.sort(2).values)


def _spread(centred: Tensor) -> Tensor:
    return centred.square().mean((1, 2), keepdim=True).sqrt()


def _zoomed(images: Tensor) -> Tensor:
    """A random part, enlarged, so that the backdrop's own object is seldom whole."""
    side = images.shape[2]
    part = int(torch.randint(side // 3, side + 1, ()))
    top, left = torch.randint(side - part + 1, (2,)).tolist()
    return F.interpolate(images[:, :, top : top + part, left : left + part], side, mode="bilinear")
