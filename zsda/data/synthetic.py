"""Tasks made from named data sets, in the paper's four domains."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from zsda.data import packaged
from zsda.data.datasets import DATASETS, background_files
from zsda.data.domains import render
from zsda.data.images import decode, list_images
from zsda.data.photographs import Photographs
from zsda.data.splits import labelled, with_holdout
from zsda.pipeline.context import Context
from zsda.pipeline.files import Files
from zsda.pipeline.graph import TARGET_TEST, TARGET_TRAIN, Task

MAX_IRRELEVANT = 20_000  # for each domain


@dataclass(frozen=True)
class Split:
    """One split of a data set, and the photographs for its colour domain if it needs them."""

    dataset: str
    name: str
    files: tuple[Path, ...]
    side: int
    backgrounds: Files | None

    def read(self) -> tuple[Tensor, Tensor]:
        images, labels = DATASETS[self.dataset].read(self.files, self.name)
        pixels = torch.from_numpy(np.array(images))[:, None]
        if pixels.shape[2:] != (self.side, self.side):
            pixels = F.interpolate(pixels, self.side, mode="bilinear", antialias=True)
        return pixels, torch.from_numpy(labels.astype(np.int64))

    def render(self, images: Tensor, domain: str) -> Tensor:
        paths = self.backgrounds.paths() if self.backgrounds and domain == "color" else []
        return render(images, domain, [decode(path) for path in paths])

    def halves(self) -> tuple[Tensor, Tensor, Tensor]:
        """Two sets with no image in common, and the labels of the second."""
        images, labels = self.read()
        count = min(MAX_IRRELEVANT, len(images) // 2)
        order = torch.randperm(len(images), generator=torch.Generator().manual_seed(0))
        first, second = order[:count], order[count : 2 * count]
        return images[first], images[second], labels[second]


@dataclass(frozen=True)
class Labelled:
    split: Split
    domain: str

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        images, labels = self.split.read()
        shape = with_holdout if self.split.name == "train" else labelled
        return shape(self.split.render(images, self.domain), labels, DATASETS[self.split.dataset].classes)


@dataclass(frozen=True)
class Irrelevant:
    split: Split
    source: str
    target: str
    paired: bool = False

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        first, second, _ = self.split.halves()
        source = self.split.render(second if self.paired else first, self.source)
        return {"source": source, "target": self.split.render(second, self.target)}


@dataclass(frozen=True)
class IrrelevantLabels:
    split: Split

    seeded: ClassVar = False

    def run(self, ctx: Context) -> dict[str, Any]:
        return {"target": self.split.halves()[2]}


def synthetic_task(
    interest: str, irrelevant: str, source: str, target: str, data: Path, supplementary: Path | None = None
) -> Task:
    side = DATASETS[interest].side

    def split(dataset: str, name: str, *domains: str) -> Split:
        backgrounds = None
        if "color" in domains:
            is_packaged = DATASETS[interest].is_packaged
            backgrounds = packaged.photograph_files(name) if is_packaged else background_files(data, name)
        return Split(dataset, name, DATASETS[dataset].files(data, name), side, backgrounds)

    other = split(irrelevant, "train", source, target)
    photographs = list_images(supplementary) if supplementary else packaged.photograph_files("train")
    inputs = {
        "source": Labelled(split(interest, "train", source), source),
        "irrelevant": Irrelevant(other, source, target),
        "irrelevant_pairs": Irrelevant(other, source, target, paired=True),
        "irrelevant_labels": IrrelevantLabels(other),
        "photographs": Photographs(photographs, side),
        TARGET_TRAIN: Labelled(split(interest, "train", target), target),
        TARGET_TEST: Labelled(split(interest, "test", target), target),
    }
    return Task(f"{interest} {source} to {target} with {irrelevant}", inputs, side=side)
