"""Measures how much the shift matters and whether the camera explains it, so that `translate` adapts as it must."""

from dataclasses import dataclass
from typing import Any

from zsda.pipeline.bounds import Count
from zsda.pipeline.context import Context
from zsda.stages.source_classifier import SourceClassifier
from zsda.training.batches import spread
from zsda.training.classification import apply, load_classifier
from zsda.training.gap import mean_gap, novelty
from zsda.training.painters import Painter, by_camera, by_translator

SAMPLES = 2000
NOVELTY_WEIGHT = 3
GOOD_FIT = 0.5  # from here on, the camera draws the target better than a translator does


def camera_fit(shift: float, left: float) -> float:
    """1 if the camera leaves nothing of the shift, and 0 if it leaves half, counting the shift as 0.3 to 1."""
    return max(0.0, 1 - (2 * left / min(max(shift, 0.3), 1)) ** 2)


@dataclass(frozen=True)
class ShiftProbe(SourceClassifier):
    """Trains briefly on the source, and compares that network's features of the two irrelevant domains."""

    steps: Count = 150

    def run(  # type: ignore[override]
        self,
        ctx: Context,
        source: dict[str, Any],
        irrelevant: dict[str, Any],
        camera: dict[str, Any],
        translator: dict[str, Any] | None = None,
    ) -> dict[str, Any]:
        encoder = load_classifier(ctx, super().run(ctx, source)).encoder
        sources, targets = (spread(irrelevant[domain], SAMPLES) for domain in ("source", "target"))
        plain, target = (apply(ctx, encoder, images) for images in (sources, targets))

        def left_by(paint: Painter) -> float:
            """A painter must neither miss a part of the target nor draw what the target lacks."""
            painted = apply(ctx, lambda images: encoder(paint(images)), sources)
            return mean_gap(painted, target) + NOVELTY_WEIGHT * (novelty(painted, target) + novelty(target, painted))

        new = NOVELTY_WEIGHT * novelty(plain, target)
        shift, left = mean_gap(plain, target) + new, left_by(by_camera(ctx, camera))
        metrics = {"shift": shift, "novel_shift": min(shift, 3 * new), "camera_fit": camera_fit(shift, left)}
        if translator:
            metrics["camera_lead"] = left_by(by_translator(ctx, translator, targets)) - left
        return {"metrics": metrics}
