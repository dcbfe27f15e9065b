"""A frozen, pretrained network that turns pixels into feature vectors."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Backbone(nn.Module):
    """Takes images from -1 to 1. Its features have a root mean square of 1."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, side: int, pretrained: dict[str, Any] | None = None) -> None:
        """`pretrained` overrides timm's settings for loading weights; with None, none are loaded."""
        import timm  # slow to import, and small images never need it

        super().__init__()
        self.spec = {"name": name, "side": side}
        with torch.device("meta"):
            patch = getattr(getattr(timm.create_model(name), "patch_embed", None), "patch_size", None)
        self.side = max(1, round(side / patch[0])) * patch[0] if patch else side
        self.net = timm.create_model(
            name,
            pretrained=pretrained is not None,
            pretrained_cfg_overlay=pretrained,
            num_classes=0,
            **({"img_size": self.side} if patch else {}),  # type: ignore[arg-type]
        )
        settings: Any = self.net.pretrained_cfg
        self.register_buffer("mean", 2 * torch.tensor(settings["mean"]).view(3, 1, 1) - 1)
        self.register_buffer("deviation", 2 * torch.tensor(settings["std"]).view(3, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        if images.shape[2] != self.side:
            images = F.interpolate(images, (self.side, self.side), mode="bilinear")
        features = self.net((images - self.mean) / self.deviation).float()
        return F.normalize(features) * features.shape[1] ** 0.5
