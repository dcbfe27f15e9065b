"""A fitted camera or translator, as a function from source images to target images."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from zsda.nets.camera import Camera
from zsda.nets.saved import restore
from zsda.nets.translator import Translator
from zsda.pipeline.context import Context
from zsda.training.batches import Batches
from zsda.training.loop import place

Painter = Callable[[Tensor], Tensor]


def by_camera(ctx: Context, result: dict[str, Any]) -> Painter:
    return restore(Camera, result["camera"]).to(ctx.device).shoot


def by_translator(ctx: Context, result: dict[str, Any], targets: Tensor) -> Painter:
    """Each image borrows the nuisance map of one of `targets`."""
    net = place(restore(Translator, result["translator"]), ctx).requires_grad_(False)
    lenders = Batches(targets, ctx.device)
    return lambda images: net.paint(images, net.split(lenders.draw(len(images)))[1]).clamp(-1, 1)
