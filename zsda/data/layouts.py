"""Labelled images as they lie on disk: class folders, list files, or Parquet."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow
import pyarrow.parquet

from zsda.data.collection import Collection, ImageFiles, ParquetImages
from zsda.data.images import is_hidden, list_images
from zsda.errors import InputError, suggest
from zsda.pipeline.files import Files, normal, walk


@dataclass(frozen=True)
class LabelledImages:
    images: Collection
    labels: list[str]
    """Each image's class name."""


def loose(name: str) -> str:
    """One spelling for `Real World`, `Real_World`, `RealWorld` and `real_world`."""
    return re.sub(r"[\s_-]", "", normal(name).casefold())


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_hidden(path.name))


def unlabelled(path: Path) -> Collection:
    """A folder with images at any depth, a list file, or a Parquet file."""
    if path.suffix.lower() == ".parquet":
        files = Files.at(path)
        return ParquetImages(files, tuple(range(len(_columns(files, ["image"], read=False)))))
    return ImageFiles(_listed(path) if path.is_file() else list_images(path))


def labelled(path: Path) -> LabelledImages:
    """CLASS/IMAGE folders, a list file, or a Parquet file with `image` and `label` columns."""
    if path.suffix.lower() == ".parquet":
        files = Files.at(path)
        labels = _names(_columns(files, ["image", "label"]), "label")
        return LabelledImages(ParquetImages(files, tuple(range(len(labels)))), labels)
    if path.is_file():
        files = _listed(path)
        # Lists of one data set number their classes differently, so the folder is the class.
        labels = [normal((files.root / name).parent.name) for name in files.names]
        return LabelledImages(ImageFiles(files), labels)
    files = list_images(path)
    if stray := next((name for name in files.names if "/" not in name), None):
        raise InputError(f"{path / stray}: not in a class folder; {path} must hold CLASS/IMAGE")
    labels = [normal(name.partition("/")[0]) for name in files.names]
    filled = set(labels)
    for folder in _visible(path):
        if folder.is_dir() and normal(folder.name) not in filled:
            raise InputError(f"{folder}: no images in this class folder")
    return LabelledImages(ImageFiles(files), labels)


def domain(dataset: Path, name: str) -> LabelledImages:
    """One domain of a data set: a folder or list file with its name, or its rows in Parquet."""
    if not dataset.exists():
        raise InputError(f"{dataset}: no such data set; put it there, or name its folder with --data")
    entries = _visible(dataset) if dataset.is_dir() else []
    known = {loose(p.stem): p for p in entries if p.suffix.lower() == ".txt"}
    known |= {loose(p.name): p for p in entries if p.is_dir()}
    if loose(name) in known:
        return labelled(known[loose(name)])
    tables = tuple(n for n in walk(dataset, is_hidden) if n.endswith(".parquet")) if entries else ("",)
    if not tables or (dataset.is_dir() and not entries):
        raise InputError(f"{dataset} has no domain {name}. {suggest(name, (p.stem for p in known.values()))}")
    files = Files(dataset, tables)
    table = _columns(files, ["image", "domain", "label"])
    domains, labels = _names(table, "domain"), _names(table, "label")
    spellings = {found for found in set(domains) if loose(found) == loose(name)}
    if not (rows := tuple(row for row, found in enumerate(domains) if found in spellings)):
        raise InputError(f"{dataset} has no domain {name}. {suggest(name, set(domains))}")
    return LabelledImages(ParquetImages(files, rows), [labels[row] for row in rows])


def _listed(path: Path) -> Files:
    """Lines of `PATH` or `PATH NUMBER`, with paths relative to the list."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: expected a folder, a .parquet file or a list of images in UTF-8") from None
    names = set()
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            name = re.sub(r"\s+\d+$", "", line).replace("\\", "/")
            if not (path.parent / name).is_file():
                raise InputError(f"{path}, line {number}: no such image: {name}")
            names.add(os.path.abspath(path.parent / name))
    if not names:
        raise InputError(f"{path}: lists no images")
    root = Path(os.path.commonpath([os.path.dirname(name) for name in names]))
    return Files(root, tuple(sorted((Path(name).relative_to(root).as_posix() for name in names), key=normal)))


def _columns(files: Files, names: Iterable[str], read: bool = True) -> pyarrow.Table:
    """Checks that the columns exist, and reads those other than `image`."""
    tables = []
    for path in files.paths():
        try:
            file = pyarrow.parquet.ParquetFile(path)
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"{path}: cannot be read as Parquet: {error}") from None
        for name in names:
            if name not in file.schema_arrow.names:
                raise InputError(f"{path}: no column {name}. {suggest(name, file.schema_arrow.names)}")
        if not file.metadata.num_rows:
            raise InputError(f"{path}: no rows")
        tables.append(file.read([name for name in names if read and name != "image"]))
    return pyarrow.concat_tables(tables) if read else tables[0]


def _names(table: pyarrow.Table, column: str) -> list[str]:
    """A column as text. Hugging Face stores numbers, and their names in the file's metadata."""
    if table[column].null_count:
        raise InputError(f"the Parquet column {column} has {table[column].null_count} empty cells")
    info = json.loads((table.schema.metadata or {}).get(b"huggingface", b"{}")).get("info", {})
    names = dict(enumerate(info.get("features", {}).get(column, {}).get("names", [])))
    return [normal(str(names.get(value, value))) for value in table[column].to_pylist()]
