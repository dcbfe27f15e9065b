"""An exported model, opened."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow
import torch
from PIL import Image
from torch import Tensor, nn

from zsda.data.images import batches, list_images, prepare
from zsda.deploy import folder as files
from zsda.deploy import synthesis
from zsda.errors import InputError
from zsda.nets.backbone import Backbone
from zsda.nets.classifier import Classifier
from zsda.training.batches import to_input

Picture = str | os.PathLike[str] | Image.Image | np.ndarray


class Model:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        description = files.describe(self.folder)
        self.classes: list[str] = description["classes"]
        self.side: int = description["side"]
        kinds = {"backbone": Backbone, "classifier": Classifier}
        parts = [files.read_network(self.folder, n, kinds[n], spec) for n, spec in description["networks"].items()]
        self.network = nn.Sequential(*parts).eval().requires_grad_(False)
        """From images of shape (count, 3, side, side), on a -1 to 1 scale, to logits."""

    def predict(self, images: Picture | Iterable[Picture]) -> pyarrow.Table:
        """`path`, `label` and `confidence` for files, folders, Pillow images or uint8 arrays.

        An array is one image: (height, width) or (height, width, channels). One with four axes is a batch.
        """
        is_one = isinstance(images, str | os.PathLike | Image.Image) or getattr(images, "ndim", 0) in (2, 3)
        found = list(_expanded([images] if is_one else images))  # type: ignore[arg-type,list-item]
        paths = [item for item in found if isinstance(item, str)]
        from_files = (row for batch in batches(paths, len(paths), self.side, "predict") for row in self._judge(batch))
        verdicts = [next(from_files) if isinstance(item, str) else self._judge_one(item) for item in found]
        columns = {
            "path": [item if isinstance(item, str) else None for item in found],
            "label": [self.classes[number] for number, _ in verdicts],
            "confidence": [confidence for _, confidence in verdicts],
        }
        return pyarrow.table(columns, pyarrow.schema({"path": "string", "label": "string", "confidence": "double"}))

    def _judge(self, pixels: Tensor) -> list[tuple[int, float]]:
        confidences, numbers = self.network(to_input(pixels)).softmax(1).max(1)
        return list(zip(numbers.tolist(), confidences.tolist(), strict=True))

    def _judge_one(self, image: Image.Image) -> tuple[int, float]:
        return self._judge(torch.tensor(prepare(image.copy(), self.side)).permute(2, 0, 1)[None])[0]

    def synthesize(self, count: int, out: str | os.PathLike[str], seed: int = 0) -> Path:
        """Writes that many target-domain images, as CLASS/NUMBER.png."""
        return synthesis.write_images(self.folder, self.classes, count, Path(out).expanduser(), seed)


def _expanded(images: Iterable[Picture]) -> Iterator[str | Image.Image]:
    for image in images:
        if isinstance(image, np.ndarray):
            if image.dtype != np.uint8 or not (image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (3, 4))):
                raise InputError(f"an image must be uint8 (height, width[, 3]), got {image.dtype} {image.shape}")
            yield Image.fromarray(image)
        elif isinstance(image, Image.Image):
            yield image
        elif (path := Path(image).expanduser()).is_dir():
            yield from list_images(path).paths()
        elif path.exists():
            yield str(path)
        else:
            raise InputError(f"{path}: no such file or folder")
