"""The named data sets: where their files are, how to get them, and how to read them."""

import gzip
import io
import re
import string
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from zsda.data import packaged
from zsda.data.download import Remote, fetch
from zsda.errors import InputError
from zsda.pipeline.files import Files, walk

_IDX_NAMES = tuple(f"{s}-{k}-ubyte" for s in ("train", "t10k") for k in ("images-idx3", "labels-idx1"))
_MNIST = "https://ossci-datasets.s3.amazonaws.com/mnist/"
_MNIST_MD5 = (
    "f68b3c2dcbeaaa9fbdd348bbdeb94873",
    "d53e105ee54ea40749a09fcbcd1e9432",
    "9fb629c4189551a2d022fa330f9573f3",
    "ec29112dd5afa0611ce80d1b7f02629c",
)
_FASHION = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"
_FASHION_MD5 = (
    "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
    "25c81989df183df01b3e8a0aad5dffbe",
    "bef4ecab320f06d8554ea6380940ec79",
    "bb300cfdad3c16e7a12a480ee83cd310",
)
_EMNIST = Remote("https://biometrics.nist.gov/cs_links/EMNIST/gzip.zip", "md5:58c8d27c78d21e728a6bc7b3cc06412e")
_NIST = Remote("https://s3.amazonaws.com/nist-srd/SD19/by_class.zip", "md5:79572b1694a8506f2b722c7be54130c4")
_BSDS = Remote(
    "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/BSR/BSR_bsds500.tgz",
    "sha256:97e49d31764f3912f0c4122707d53062ac9e783ba0f095e447a4d53c1a41af8e",
)
_NIST_LETTERS = string.ascii_uppercase + string.ascii_lowercase
_NIST_COUNTS = {"train": 60_000, "test": 10_000}
_CLOTHES = (
    "t-shirt",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
)

Arrays = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Dataset:
    classes: Sequence[str]
    files: Callable[[Path, str], tuple[Path, ...]]
    """The files of the split `train` or `test`, given the data folder."""
    read: Callable[[tuple[Path, ...], str], Arrays]
    """Gray uint8 images of shape (count, side, side), and their class numbers."""
    side: int = 28
    is_packaged: bool = False


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        (temporary := Path(scratch, path.name)).write_bytes(data)
        temporary.replace(path)


def _idx_files(folder: str, base: str, md5s: Sequence[str], data: Path, split: str) -> tuple[Path, ...]:
    paths = [data / folder / "raw" / name for name in _IDX_NAMES]
    if missing := [path for path in paths if not path.exists()]:
        if not base:
            raise InputError(f"this data set has no download; put {', '.join(_IDX_NAMES)} in {paths[0].parent}")
        md5 = dict(zip(paths, md5s, strict=True))
        archives = fetch([Remote(f"{base}{p.name}.gz", f"md5:{md5[p]}") for p in missing], paths[0].parent)
        for path, archive in zip(missing, archives, strict=True):
            _write(path, gzip.decompress(archive.read_bytes()))
    return tuple(paths[:2] if split == "train" else paths[2:])


def _idx(path: Path) -> np.ndarray:
    data = path.read_bytes()
    try:
        return np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(np.frombuffer(data, ">i4", data[3], 4))
    except (ValueError, IndexError):
        raise InputError(f"{path} is not a whole idx file; delete it and try again") from None


def _read_idx(files: tuple[Path, ...], split: str) -> Arrays:
    return _idx(files[0]), _idx(files[1])


def _emnist_files(data: Path, split: str) -> tuple[Path, ...]:
    folder = data / "EMNIST" / "raw"
    paths = tuple(folder / f"emnist-letters-{split}-{kind}-ubyte" for kind in ("images-idx3", "labels-idx1"))
    if not all(path.exists() for path in paths):
        with zipfile.ZipFile(fetch([_EMNIST], folder)[0]) as archive:
            for path in paths:
                _write(path, gzip.decompress(archive.read(f"gzip/{path.name}.gz")))
    return paths


def _read_emnist(files: tuple[Path, ...], split: str) -> Arrays:
    images, labels = _read_idx(files, split)
    return images.transpose(0, 2, 1), labels - 1


def _read_nist_26(files: tuple[Path, ...], split: str) -> Arrays:
    images, labels = _read_idx(files, split)
    return images, labels % 26


def _nist_files(data: Path, split: str) -> tuple[Path, ...]:
    archive = data / "NIST" / _NIST.name
    return (archive,) if archive.exists() else tuple(fetch([_NIST], archive.parent))


def _read_nist(files: tuple[Path, ...], split: str) -> Arrays:
    """A fixed sample of the letters. The partition hsf_4 has writers of its own, and is the test."""
    with zipfile.ZipFile(files[0]) as archive:
        matches = (re.fullmatch(r"by_class/(\w\w)/hsf_(\d)/.*\.png", name) for name in sorted(archive.namelist()))
        letters = [
            (m[0], _NIST_LETTERS.index(letter))
            for m in matches
            if m and (m[2] == "4") == (split == "test") and (letter := chr(int(m[1], 16))) in _NIST_LETTERS
        ]
        rows = np.random.default_rng(0).permutation(len(letters))[: _NIST_COUNTS[split]]
        images = [_centred(archive.read(letters[row][0])) for row in rows]
    return np.stack(images), np.array([letters[row][1] for row in rows])


def _centred(png: bytes) -> np.ndarray:
    """Black on white at any size, as MNIST has it: white on black, 20 pixels within 28."""
    ink = ImageOps.invert(Image.open(io.BytesIO(png)).convert("L"))
    fitted = ImageOps.pad(ink.crop(ink.getbbox()), (20, 20), Image.Resampling.LANCZOS)
    return np.asarray(ImageOps.expand(fitted, 4))


def background_files(data: Path, split: str) -> Files:
    """BSDS500's photographs for the colour domain."""
    folder = data / "BSDS500" / split
    if not folder.is_dir():
        path = fetch([_BSDS], folder.parent)[0]
        with tarfile.open(path) as archive, tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            for member in archive:
                if f"/data/images/{split}/" in member.name and (file := archive.extractfile(member)):
                    _write(Path(scratch, split, Path(member.name).name), file.read())
            Path(scratch, split).rename(folder)
    return Files(folder, walk(folder))


DATASETS = {
    "mnist": Dataset(string.digits, partial(_idx_files, "MNIST", _MNIST, _MNIST_MD5), _read_idx),
    "fashion-mnist": Dataset(_CLOTHES, partial(_idx_files, "FashionMNIST", _FASHION, _FASHION_MD5), _read_idx),
    "emnist": Dataset(string.ascii_uppercase, _emnist_files, _read_emnist),
    "nist": Dataset(_NIST_LETTERS, _nist_files, _read_nist),
    "nist-26": Dataset(string.ascii_uppercase, partial(_idx_files, "NISTLetters", "", ()), _read_nist_26),
    "digits": Dataset(string.digits, lambda *_: packaged.digit_files(), packaged.read_digits, packaged.SIDE, True),
    "font-letters": Dataset(
        string.ascii_uppercase, lambda *_: packaged.font_files(), packaged.draw_letters, packaged.SIDE, True
    ),
}
