"""A backbone's weights as a stage, so that they are fetched once and reach workers and exports."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

import torch
from torch import Tensor

from zsda.errors import InputError
from zsda.nets.backbone import Backbone
from zsda.nets.saved import restore, save
from zsda.pipeline.bounds import Between
from zsda.pipeline.context import Context
from zsda.training.batches import to_input


@dataclass(frozen=True)
class PretrainedBackbone:
    name: str = "vit_small_patch14_dinov2.lvd142m"
    """A timm model. Its weights are downloaded from Hugging Face unless `weights` is given."""
    weights: Path | None = None
    """A local .safetensors file for that model."""
    side: Annotated[int, Between(16, 1024)] = 224
    """The side in pixels at which it sees images; the task's image size unless set."""

    seeded: ClassVar = False
    presets: ClassVar = {"smoke": {"name": "resnet18.a1_in1k"}}

    def __post_init__(self) -> None:
        import timm

        if not timm.is_model(self.name):
            near = timm.list_models(f"*{self.name[:6]}*")[:5]
            raise InputError(f"timm has no model {self.name}" + (f"; it has {', '.join(near)}" if near else ""))
        if self.weights and self.weights.suffix != ".safetensors":
            raise InputError(f"weights must be a .safetensors file, got {self.weights}")

    def run(self, ctx: Context) -> dict[str, Any]:
        try:
            net = Backbone(self.name, self.side, {"file": str(self.weights)} if self.weights else {})
        except (OSError, RuntimeError) as error:
            way_on = "" if self.weights else " Without a network, give backbone.weights, a .safetensors file."
            raise InputError(f"cannot load the backbone {self.name}: {str(error)[:300]}{way_on}") from error
        return {"network": save(net)}


def embed(ctx: Context, backbone: dict[str, Any], batches: Iterable[Tensor]) -> Tensor:
    """Features of uint8 images, in fp32 as an exported model computes them."""
    net = restore(Backbone, backbone["network"]).to(ctx.device).eval()
    with torch.no_grad():
        return torch.cat([net(to_input(batch.to(ctx.device))).cpu() for batch in batches])
