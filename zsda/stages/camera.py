"""Fits a camera that makes the irrelevant source images look like the irrelevant target images."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from zsda.nets.camera import Camera
from zsda.nets.saved import save
from zsda.pipeline.bounds import BatchSize, Count, Weight
from zsda.pipeline.context import Context
from zsda.training.batches import Batches, is_gray
from zsda.training.loop import Update, adam, train
from zsda.training.patches import PatchDistance
from zsda.training.pictures import COLUMNS, show_rows

SAMPLES = 512
FULL_BATCH_SIDE = 32


def _starts(source: Tensor, target: Tensor, in_colour: bool) -> list[tuple[float, Tensor | float, float]]:
    """Pivots, levels and gains: a copy and a negative, as they are and with the target's mean and contrast.

    Between colour domains each channel gets its own mean, or a cast would decide between copy and negative.
    """
    pivot = float(torch.cat([source[:, :, [0, -1]], source.mT[:, :, [0, -1]]]).median())  # of the border
    contrast = float((target.std() + 1e-3) / (source.std() + 1e-3))
    before, after = (images.mean((0, 2, 3)) if in_colour else images.mean() for images in (source, target))
    matched = [(pivot, after + gain * (pivot - before), gain) for gain in (contrast, -contrast)]
    return [(pivot, pivot, 1), (pivot, -pivot, -1), *matched]


@dataclass(frozen=True)
class CameraFitting:
    lambda_effort: Weight = 0.01
    """For doing no more to an image than the evidence asks."""
    steps: Count = 600
    batch_size: BatchSize = 128
    """Images above 32 pixels come fewer at a time, so that a step costs the same."""
    lr: Weight = 0.03

    presets: ClassVar = {"smoke": {"steps": 3, "batch_size": 4}, "paper": {"steps": 3000, "batch_size": 256}}

    def run(self, ctx: Context, irrelevant: dict[str, Any]) -> dict[str, Any]:
        sources, targets = (Batches(irrelevant[domain], ctx.device) for domain in ("source", "target"))
        source, target = sources.draw(SAMPLES), targets.draw(SAMPLES)
        gray_source, gray_target = is_gray(sources.samples), is_gray(targets.samples)
        distance = PatchDistance(target, gray_target)
        starts = [
            Camera(gray_source, gray_target, *start).to(ctx.device)
            for start in _starts(source, target, not (gray_source or gray_target))
        ]
        with torch.no_grad():
            net = min(starts, key=lambda camera: float(distance(camera(source), target)))
        optimizer = adam(net.parameters(), self.lr)
        count = math.ceil(self.batch_size * min(1, FULL_BATCH_SIDE / source.shape[2]) ** 2)

        def step(_: int) -> Iterator[Update]:
            terms = {"distance": distance(net(sources.draw(count)), targets.draw(count)), "effort": net.effort()}
            yield Update(optimizer, terms["distance"] + self.lambda_effort * terms["effort"], terms)

        train(ctx, self.steps, step, [net], [optimizer])
        show_rows(ctx, "source_camera_target", source, net(source[:COLUMNS]), target)
        return {"camera": save(net)}
