"""A camera with few settings: what it does to one subject, it does to any other."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LENS = 7  # the side of the linear filter
KNOTS = 4  # of the tone curve
LIGHT = 3  # the side of the grid of brightness
CHANCES = 3  # random numbers behind each shot's own framing and exposure
LEAK = 0.3  # of what lies beyond black or white


class Camera(nn.Module):
    """Spreading, framing, lens, colour, tone, light and noise, in that order.

    It starts by turning the value `pivot` into `level`, with that `gain` around it. With the source's background as
    the pivot, the gain can move without disturbing it.
    """

    def __init__(
        self, gray_source: bool, gray_target: bool, pivot: float, level: Tensor | float = 0, gain: float = 1
    ) -> None:
        super().__init__()
        self.spec = {"gray_source": gray_source, "gray_target": gray_target, "pivot": pivot}
        inputs, outputs = (1 if gray else 3 for gray in (gray_source, gray_target))
        colour = torch.eye(3) if inputs == outputs == 3 else torch.full((outputs, inputs), 1 / inputs)
        self.colour = nn.Parameter(gain * colour)
        self.level = nn.Parameter(torch.zeros(outputs, 1, 1) + torch.as_tensor(level).cpu().view(-1, 1, 1))
        self.spreading = nn.Parameter(torch.zeros(2))
        self.shot = nn.Parameter(F.pad(0.02 * torch.randn(6 + 2 * outputs, CHANCES), (1, 0)))
        self.defocus = nn.Parameter(torch.zeros(()))
        self.lens = nn.Parameter(torch.zeros(LENS, LENS))
        self.tone = nn.Parameter(torch.zeros(KNOTS - 1))
        self.light = nn.Parameter(torch.zeros(1, 2, LIGHT, LIGHT))
        self.noise = nn.Parameter(torch.tensor([0.02, 0.0, 0.0, 0.02]))

    def effort(self) -> Tensor:
        """How far it is from copying or negating the image."""
        contrast = self.colour.sum(1).abs() - 1
        cheap = (contrast, self.spreading, self.shot, self.defocus, self.tone)
        dear = (self.lens / LENS, self.light, self.noise)
        return torch.stack([x.abs().sum() / 2 for x in cheap] + [x.abs().sum() for x in dear]).sum()

    def forward(self, images: Tensor) -> Tensor:
        """The result leaks a little beyond the pixel range, so that a fit cannot hide anything there."""
        with torch.autocast(images.device.type, enabled=False):  # bf16 cannot address a part of a pixel
            chances = F.pad(torch.randn(len(images), CHANCES, device=images.device), (1, 0), value=1)
            framing, exposure = (chances @ self.shot.T).tensor_split([6], 1)
            x = images[:, : self.colour.shape[1]].float().contiguous() - self.spec["pivot"]
            x = self._filtered(_framed(self._spread(x), framing))
            x = self._lit(self._toned(torch.einsum("oi,bihw->bohw", self.colour, x) + self.level), exposure)
            within = x.clamp(-1, 1)
            return (self._noisy(within).clamp(-1, 1) + LEAK * (x - within)).expand(-1, 3, -1, -1)

    def shoot(self, images: Tensor) -> Tensor:
        with torch.no_grad():
            return self(images).clamp(-1, 1).contiguous(memory_format=torch.channels_last)

    def _spread(self, x: Tensor) -> Tensor:
        """Bright or dark parts grow into their neighbours."""
        return x + 2 * self.spreading[0] * (_brightest(x) - x) - 2 * self.spreading[1] * (_brightest(-x) + x)

    def _filtered(self, x: Tensor) -> Tensor:
        """A Gaussian blur and a free filter. Both keep flat areas as they are. FFTs beat `conv2d` on one channel."""
        reach, lens = LENS // 2, self.lens / LENS
        padded = F.pad(x, (reach,) * 4, mode="replicate")
        side = padded.shape[2]
        free = torch.fft.rfft2(F.pad(lens, (0, side - LENS) * 2).roll((-reach, -reach), (0, 1))) + 1 - lens.sum()
        bends = 1 - torch.cos(2 * torch.pi * torch.fft.fftfreq(side, device=x.device))
        blur = torch.exp(-4 * self.defocus.clamp(min=-0.05) * (bends[:, None] + bends[: side // 2 + 1]))
        return torch.fft.irfft2(torch.fft.rfft2(padded) * free * blur, (side, side))[:, :, reach:-reach, reach:-reach]

    def _toned(self, x: Tensor) -> Tensor:
        """Bends the mid-grays, and keeps black and white."""
        knots = torch.linspace(-1, 1, KNOTS + 1, device=x.device)[1:-1, None, None, None, None]
        return x + torch.tensordot(self.tone, (1 - (x.detach() - knots).abs() * KNOTS / 2).relu(), 1)

    def _lit(self, x: Tensor, exposure: Tensor) -> Tensor:
        field = F.interpolate(self.light, x.shape[2:], mode="bilinear", align_corners=True)
        gain, offset = exposure[:, :, None, None].chunk(2, 1)
        return x + (gain + field[:, :1]) * (x + 1) / 2 + offset + field[:, 1:]

    def _noisy(self, x: Tensor) -> Tensor:
        level, by_signal, spikes, coloured = self.noise
        noise = torch.randn_like(x[:, :1])
        x = x + (level + by_signal * (x + 1) / 8) * noise + spikes * noise * noise.square().square() / 5
        return x + coloured * torch.randn_like(x) if x.shape[1] > 1 else x


def _brightest(x: Tensor) -> Tensor:
    x = F.pad(x, (1, 1, 1, 1), mode="replicate")
    x = x[:, :, :-2].maximum(x[:, :, 1:-1]).maximum(x[:, :, 2:])
    return x[..., :-2].maximum(x[..., 1:-1]).maximum(x[..., 2:])


def _framed(x: Tensor, framing: Tensor) -> Tensor:
    """What comes into view has the pivot's value."""
    affine = torch.eye(2, 3, device=x.device) + framing.view(-1, 2, 3) / 2
    return F.grid_sample(x, F.affine_grid(affine, list(x.shape), False), align_corners=False)
