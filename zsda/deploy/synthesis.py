"""Labelled target-domain images from an export."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import safetensors
import torch
from PIL import Image
from torch import Tensor

from zsda.deploy.folder import SYNTHESIZER
from zsda.errors import InputError
from zsda.pipeline.context import Context
from zsda.pipeline.files import is_litter
from zsda.pipeline.isolation import isolated
from zsda.pipeline.serialize import decode
from zsda.stages.shift_probe import GOOD_FIT
from zsda.stages.target_classifier import synthesise
from zsda.training.batches import Batches, spread, to_pixels
from zsda.training.painters import by_camera, by_translator

MAX_COUNT = 10_000_000
SOURCE_IMAGES = 5000
TARGET_IMAGES = 500
_CHUNK = 1024

Results = Mapping[str, Callable[[], dict[str, Any]]]
"""For each stage of a trial, a function that loads its result."""


def synthesizer_of(results: Results) -> dict[str, Any] | None:
    """What an export needs in order to draw, if the trial's method can."""
    if {"translator", "source", "irrelevant"} <= set(results) and "translator" in (found := results["translator"]()):
        source = results["source"]()
        labelled = {name: spread(source[name], SOURCE_IMAGES) for name in ("images", "labels")}
        if "shift_probe" in results and results["shift_probe"]().get("metrics", {}).get("camera_fit", 0) >= GOOD_FIT:
            return labelled | {"camera": results["camera"]()["camera"]}
        targets = spread(results["irrelevant"]()["target"], TARGET_IMAGES)
        return labelled | {"translator": found["translator"], "targets": targets}
    for name in ("target_branch", "cogan") if "source_classifier" in results else ():
        if name in results and "condition" in (found := results[name]()):
            return {"generator": found, "labeller": results["source_classifier"]()}
    return None


def _draw(ctx: Context, saved: dict[str, Any], count: int) -> tuple[Tensor, Tensor]:
    if "generator" in saved:
        images, probabilities = synthesise(ctx, saved["generator"], saved["labeller"], count)
        return images, probabilities.argmax(1)
    paint = by_camera(ctx, saved) if "camera" in saved else by_translator(ctx, saved, saved["targets"])
    images, labels = Batches(saved["images"], ctx.device, saved["labels"]).labelled(count)
    return to_pixels(paint(images)), labels


def _samples(saved: dict[str, Any], count: int, seed: int) -> Iterator[tuple[Tensor, int]]:
    ctx = Context("synthesize", seed, torch.device("cpu"))
    with isolated(ctx.stage_seed, torch.get_num_threads(), ctx.device):
        for start in range(0, count, _CHUNK):
            images, labels = _draw(ctx, saved, min(_CHUNK, count - start))
            yield from zip(images, labels.tolist(), strict=True)


def _folder_names(classes: list[str]) -> list[str]:
    """Where names are no use as folders, or `a` and `A` would share one, each gets its number first."""
    safe = [re.sub(r'[/\\:*?"<>|\x00-\x1f]|^\.', "_", name) or "_" for name in classes]
    is_distinct = len({name.casefold() for name in safe}) == len(safe)
    return safe if is_distinct else [f"{number} {name}" for number, name in enumerate(safe)]


def write_images(folder: Path, classes: list[str], count: int, out: Path, seed: int) -> Path:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"count must be from 1 to {MAX_COUNT:,}, got {count}")
    if not (folder / SYNTHESIZER).is_file():
        raise InputError(
            f"{folder}: this model's method draws no images. "
            "translate, shift_transfer, ctcc and cocogan do, on tasks that use pixels and no backbone"
        )
    if out.is_file() or (out.is_dir() and not all(is_litter(path.name) for path in out.iterdir())):
        raise InputError(f"{out} already holds something; name a new or empty folder")
    try:
        saved = decode((folder / SYNTHESIZER).read_bytes())
    except safetensors.SafetensorError:
        raise InputError(f"{folder / SYNTHESIZER} is damaged; copy or export it again") from None
    folders = [out / name for name in _folder_names(classes)]
    for number, (image, label) in enumerate(_samples(saved, count, seed)):
        folders[label].mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.permute(1, 2, 0).numpy()).save(folders[label] / f"{number:0{len(str(count))}}.png")
    return out
