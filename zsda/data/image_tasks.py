"""Tasks made from a user's images: four folders, or a data set split by class."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from zsda.data import layouts, packaged
from zsda.data.backbone import PretrainedBackbone
from zsda.data.collection import Collection, by_content
from zsda.data.images import list_images, size_of
from zsda.data.layouts import LabelledImages, loose
from zsda.data.photographs import Photographs
from zsda.data.reading import Embed, KnownLabels, Read, ReadPixels, Rows, SelectIrrelevant, SelectLabelled
from zsda.data.splits import holdout_rows
from zsda.errors import InputError, suggest
from zsda.pipeline.graph import TARGET_TEST, TARGET_TRAIN, Task, Wired

MAX_PIXEL_SIDE = 64  # larger images go through a backbone
MAX_BACKBONE_SIDE = 224
VALIDATOR_IMAGES = 300
FEATURE_CROPS = 1000


@dataclass(frozen=True)
class Options:
    input: str = "auto"
    """`pixels`, `features` or `auto`."""
    image_size: int | None = None
    supplementary: Path | None = None


@dataclass(frozen=True)
class Part:
    """Chosen rows of a collection. The collection is read once, under `name`, however it is split."""

    name: str
    images: Collection
    positions: Sequence[int]
    labels: Sequence[str] = ()

    @classmethod
    def whole(cls, name: str, images: Collection, labels: Sequence[str] = ()) -> "Part":
        return cls(name, images, range(len(images)), labels)

    def where(self, keep: Any) -> "Part":
        rows = np.flatnonzero(keep).tolist()
        return Part(self.name, self.images, [self.positions[r] for r in rows], [self.labels[r] for r in rows])

    def apart(self, name: str) -> "Part":
        return Part.whole(name, self.images.subset(self.positions), self.labels)

    def rows(self, classes: Sequence[str] = ()) -> Rows:
        numbers = {name: number for number, name in enumerate(classes)}
        return Rows(tuple(self.positions), tuple(numbers[label] for label in self.labels) if classes else ())

    def sample(self, count: int) -> Collection:
        return self.images.subset(self.positions[:: -(-len(self.positions) // count)])


def folder_task(
    source: Path,
    irrelevant_source: Path,
    irrelevant_target: Path,
    target_test: Path | None = None,
    target_train: Path | None = None,
    options: Options = Options(),
) -> Task:
    def labelled(name: str, path: Path) -> Part:
        found = layouts.labelled(path)
        return Part.whole(name, found.images, found.labels)

    parts = {"source": labelled("source", source)}
    for name, path in (("irrelevant_source", irrelevant_source), ("irrelevant_target", irrelevant_target)):
        parts[name] = Part.whole(name, layouts.unlabelled(path))
    classes = set(parts["source"].labels)
    for name, optional in ((TARGET_TEST, target_test), (TARGET_TRAIN, target_train)):
        if optional:
            parts[name] = labelled(name, optional)
            if unknown := sorted(set(parts[name].labels) - classes):
                raise InputError(
                    f"{optional} has the class {unknown[0]}, which {source} lacks. {suggest(unknown[0], classes)}"
                )
    if target_test:
        _refuse_leak(parts)
    return _task(f"{source.parent.name}/{source.name} to {irrelevant_target.parent.name}", parts, options)


def _refuse_leak(parts: dict[str, Part]) -> None:
    tested = by_content(parts[TARGET_TEST].images)
    for name in ("irrelevant_target", TARGET_TRAIN):
        trained = by_content(parts[name].images) if name in parts else {}
        if same := [digest for digest in tested if digest in trained]:
            raise InputError(
                f"leak: {len(same)} of the images in target_test are also in {name}, "
                f"such as {tested[same[0]]} and {trained[same[0]]}; remove them from one"
            )


def dataset_task(
    dataset: Path,
    source: str,
    target: str,
    interest_classes: int | Sequence[str],
    split_seed: int = 0,
    options: Options = Options(),
) -> Task:
    """Half of the target's images of interest are the test; only `ceiling` sees the other half."""
    old, new = layouts.domain(dataset, source), layouts.domain(dataset, target)
    if loose(source) == loose(target):
        raise InputError(f"source and target are both {source}, so the test images would be trained on")
    classes = _classes_of_interest(old, new, interest_classes, split_seed)
    sources, targets = (
        Part.whole(loose(name), found.images, [classes.get(loose(label), label) for label in found.labels])
        for name, found in ((source, old), (target, new))
    )
    in_source, in_target = (np.isin(part.labels, list(classes.values())) for part in (sources, targets))
    if in_source.all() or in_target.all():
        raise InputError(f"interest_classes leaves no class of {dataset.name} for the irrelevant task")
    tested = np.zeros(len(in_target), bool)
    for name in classes.values():
        rows = np.flatnonzero(np.array(targets.labels) == name)
        tested[np.random.default_rng(split_seed).permutation(rows)[::2]] = True
    parts = {
        "source": sources.where(in_source),
        "irrelevant_source": sources.where(~in_source),
        "irrelevant_target": targets.where(~in_target),
        TARGET_TEST: targets.where(tested),
        TARGET_TRAIN: targets.where(in_target & ~tested),
    }
    return _task(f"{source} to {target}", {name: part for name, part in parts.items() if part.positions}, options)


def _classes_of_interest(
    source: LabelledImages, target: LabelledImages, wanted: int | Sequence[str], seed: int
) -> dict[str, str]:
    """From each class's loose spelling to the source's own."""
    in_target = {loose(label) for label in set(target.labels)}
    common = {loose(label): label for label in sorted(set(source.labels)) if loose(label) in in_target}
    if isinstance(wanted, int):
        if wanted > len(common):
            raise InputError(f"interest_classes is {wanted}, but the two domains share {len(common)} classes")
        wanted = list(np.random.default_rng(seed).permutation(sorted(common))[:wanted])
    for name in wanted:
        if loose(name) not in common:
            raise InputError(
                f"interest_classes: {name} is not a class of both domains. {suggest(name, common.values())}"
            )
    return {loose(name): common[loose(name)] for name in wanted}


def _size(source: Part, options: Options) -> tuple[bool, int]:
    """Whether to use a backbone, and the side that images are scaled to."""
    typical = options.image_size or int(statistics.median(max(size_of(image)) for image in source.sample(32)))
    features = typical > MAX_PIXEL_SIDE if options.input == "auto" else options.input == "features"
    if not options.image_size:
        typical = min(max(typical, 64), MAX_BACKBONE_SIDE) if features else min(typical, MAX_PIXEL_SIDE)
    return features, max(16, 4 * round(typical / 4))  # generators double the side twice


def _task(name: str, parts: dict[str, Part], options: Options) -> Task:
    source, others = parts["source"], (parts["irrelevant_source"], parts["irrelevant_target"])
    classes = sorted(set(source.labels))
    if len(classes) < 2:
        raise InputError(f"the source has the single class {classes[0]}; a classifier needs two or more")
    held = holdout_rows(np.array(source.rows(classes).labels))
    if not held.any():
        raise InputError("the source has one image of each class; the score needs more, to hold some out")
    features, side = _size(source, options)
    through = {"backbone": "backbone"} if features else {}
    inputs: dict[str, Any] = {f"read {p.name}": Wired(Read(p.images, side), through) for p in parts.values()}

    for role, part in parts.items():
        if role in (TARGET_TEST, TARGET_TRAIN):
            inputs[role] = Wired(SelectLabelled(part.rows(classes), classes), {"read": f"read {part.name}"})
    trained, holdout = source.where(~held), source.where(held)
    if not features:  # pixels are quick to read, and choosing rows later would hold them in memory twice
        trained, holdout = trained.apart("training images"), holdout.apart("holdout")
        inputs |= {f"read {part.name}": Read(part.images, side) for part in (trained, holdout)}
    selected = SelectLabelled(trained.rows(classes), classes, holdout.rows(classes))
    inputs["source"] = Wired(selected, {"read": f"read {trained.name}", "held": f"read {holdout.name}"})
    reads = {"source": f"read {others[0].name}", "target": f"read {others[1].name}"}
    inputs["irrelevant"] = Wired(SelectIrrelevant(others[0].rows(), others[1].rows()), reads)
    if others[1].labels:
        inputs["irrelevant_labels"] = KnownLabels(others[1].rows(sorted(set(others[1].labels))).labels)

    files = list_images(options.supplementary) if options.supplementary else packaged.photograph_files("train")
    if features:
        inputs["backbone"] = PretrainedBackbone(side=side)
        inputs["photograph crops"] = Photographs(files, side, FEATURE_CROPS)
        inputs["photographs"] = Wired(Embed(), {"pixels": "photograph crops"} | through)
        samples = (part.sample(VALIDATOR_IMAGES) for part in others)
        inputs["pixels"] = ReadPixels(next(samples), next(samples), holdout.apart("holdout").images, min(side, 128))
    else:
        inputs["photographs"] = Photographs(files, side)
    absent = {
        "irrelevant_pairs": "the method needs paired irrelevant images, and this task's are unpaired; try zdda_dc",
        TARGET_TRAIN: "the method trains on labelled target images; give the task a `target_train` folder",
    }
    return Task(name, inputs, absent, features, side)
