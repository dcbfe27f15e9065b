"""Real images that come inside Python packages, so that nothing has to be downloaded."""

import importlib.util
import string
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from zsda.pipeline.files import Files

SIDE = 16
_PHOTOGRAPHS = {
    "train": ("astronaut.png", "coffee.png", "ihc.png", "motorcycle_left.png"),
    "test": ("chelsea.png", "rocket.jpg"),
}
_FONTS = (
    "DejaVuSans-Bold.ttf",
    "DejaVuSans-BoldOblique.ttf",
    "DejaVuSansMono-Bold.ttf",
    "DejaVuSansMono-BoldOblique.ttf",
    "DejaVuSerif-Bold.ttf",
    "STIXGeneralBol.ttf",
)
_LETTERS_PER_SPLIT = {"train": 4160, "test": 1040}


def _inside(package: str, *parts: str) -> Path:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent.joinpath(*parts)


def photograph_files(split: str) -> Files:
    return Files(_inside("skimage", "data"), _PHOTOGRAPHS[split])


def digit_files() -> tuple[Path, ...]:
    return (_inside("sklearn", "datasets", "data", "digits.csv.gz"),)


def font_files() -> tuple[Path, ...]:
    return tuple(_inside("matplotlib", "mpl-data", "fonts", "ttf", name) for name in _FONTS)


def read_digits(files: tuple[Path, ...], split: str) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's 1,797 digits of 8 by 8 pixels, enlarged. Every fourth is for the test."""
    table = np.loadtxt(files[0], delimiter=",", dtype=np.int64)
    table = table[(np.arange(len(table)) % 4 == 0) == (split == "test")]
    small = (table[:, :-1] * 255 // 16).astype(np.uint8).reshape(-1, 8, 8)
    enlarged = [np.asarray(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for image in small]
    return np.stack(enlarged), table[:, -1]


def draw_letters(files: tuple[Path, ...], split: str) -> tuple[np.ndarray, np.ndarray]:
    """Capital letters in varied fonts, sizes and slants."""
    large = 4 * SIDE
    glyphs = []
    for file in files:
        font = ImageFont.truetype(file, large)
        for letter in string.ascii_uppercase:
            glyph = Image.new("L", (large, large))
            ImageDraw.Draw(glyph).text((large / 2, large / 2), letter, 255, font, anchor="mm")
            glyphs.append(glyph)
    count = _LETTERS_PER_SPLIT[split]
    jitter = torch.rand(count, 4, generator=torch.Generator().manual_seed(count)).numpy() - 0.5
    images = []
    for index, (angle, zoom, x, y) in enumerate(jitter):
        turned = glyphs[index % len(glyphs)].rotate(30 * angle, Image.Resampling.BILINEAR, translate=(8 * x, 6 * y))
        margin = large * (0.07 + 0.12 * zoom)
        box = (margin / 2, margin, large - margin / 2, large - margin)
        coarse = turned.resize((10, 10), Image.Resampling.BOX, box)
        images.append(np.asarray(coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC)))
    return np.stack(images), np.arange(count) % len(string.ascii_uppercase)
