"""Image files as people have them, decoded to RGB pixels."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from tqdm import tqdm

from zsda.errors import InputError
from zsda.pipeline.files import Files, is_litter, walk
from zsda.progress import bar_settings

MAX_PIXELS = 120_000_000
SUFFIXES = {
    ".bmp",
    ".gif",
    ".jfif",
    ".jpe",
    ".jpeg",
    ".jpg",
    ".pbm",
    ".pgm",
    ".png",
    ".ppm",
    ".tif",
    ".tiff",
    ".webp",
    ".avif",
}
# Notes and metadata that lie beside images. Any other file may be a picture, so it is never passed over.
_SIDECARS = {".aae", ".csv", ".ini", ".json", ".log", ".md", ".txt", ".xml", ".xmp", ".yaml", ".yml"}
_CHUNK = 32

Encoded = str | tuple[str, bytes]
"""A file's path, or a name for messages and the file's content."""


def is_hidden(name: str) -> bool:
    return name.startswith(".") or is_litter(name)


def list_images(folder: Path) -> Files:
    """The images below `folder`, at any depth."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    names = []
    for name in walk(folder, is_hidden):
        suffix = os.path.splitext(name)[1].lower()
        if suffix in SUFFIXES:
            names.append(name)
        elif suffix not in _SIDECARS and os.path.basename(name).upper() not in ("README", "LICENSE"):
            raise InputError(f"{folder / name}: not a supported image; convert it to PNG or JPEG, or move it away")
    if not names:
        raise InputError(f"{folder}: no images in this folder")
    return Files(folder, tuple(names))


def _open(encoded: Encoded) -> Image.Image:
    image = Image.open(encoded if isinstance(encoded, str) else io.BytesIO(encoded[1]))
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise Image.DecompressionBombError
    return image


def _unreadable(encoded: Encoded, error: Exception) -> InputError:
    name = encoded if isinstance(encoded, str) else encoded[0]
    if isinstance(error, Image.DecompressionBombError):
        return InputError(f"{name}: larger than the limit of {MAX_PIXELS // 10**6} megapixels")
    reason = "not an image, or damaged" if isinstance(error, Image.UnidentifiedImageError) else error
    return InputError(f"{name}: cannot be read: {reason}")


_ERRORS = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is the limit here


def size_of(encoded: Encoded) -> tuple[int, int]:
    try:
        with _open(encoded) as image:
            return image.size
    except _ERRORS as error:
        raise _unreadable(encoded, error) from None


def decode(encoded: Encoded, side: int | None = None) -> np.ndarray:
    """An upright picture of shape (height, width, 3); with `side`, the whole of it scaled to that square."""
    try:
        with _open(encoded) as image:
            if side:
                image.draft(None, (2 * side, 2 * side))  # a large JPEG decodes straight to a smaller size
            return prepare(image, side)
    except _ERRORS as error:
        raise _unreadable(encoded, error) from None


def prepare(image: Image.Image, side: int | None) -> np.ndarray:
    ImageOps.exif_transpose(image, in_place=True)
    picture = _rgb(image)
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR) if side else picture)


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; save it with 8 or 16 bits")
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8 instead of scaling them
        return Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8)).convert("RGB")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    return image.convert("RGB")


def batches(images: Iterable[Encoded], count: int, side: int, label: str) -> Iterator[torch.Tensor]:
    """uint8 batches of shape (n, 3, side, side), decoded on all cores a few batches at a time."""

    def decode_all(chunk: list[Encoded]) -> np.ndarray:
        return np.stack([decode(encoded, side) for encoded in chunk])

    threads, remaining = os.cpu_count() or 1, iter(images)
    chunks = iter(lambda: list(islice(remaining, _CHUNK)), [])
    with ThreadPoolExecutor(threads) as pool, tqdm(total=count, unit=" images", **bar_settings(label)) as bar:
        while some := list(islice(chunks, 2 * threads)):
            for pixels in pool.map(decode_all, some):
                bar.update(len(pixels))
                yield torch.from_numpy(pixels).permute(0, 3, 1, 2)
