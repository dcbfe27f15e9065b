"""A fixed list of encoded images: files, or rows of Parquet files."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import pyarrow.parquet

from zsda.data.images import Encoded
from zsda.errors import InputError
from zsda.pipeline.files import Files, file_digest


class Collection(Protocol):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Encoded]: ...
    def subset(self, rows: Iterable[int]) -> "Collection":
        """The images at these positions, which must rise."""


@dataclass(frozen=True)
class ImageFiles:
    files: Files

    def __len__(self) -> int:
        return len(self.files.names)

    def __iter__(self) -> Iterator[Encoded]:
        return iter(self.files.paths())

    def subset(self, rows: Iterable[int]) -> "ImageFiles":
        return ImageFiles(Files(self.files.root, tuple(self.files.names[row] for row in rows)))


@dataclass(frozen=True)
class ParquetImages:
    files: Files
    rows: Sequence[int]
    """Rising row numbers, counted through all the files."""

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Encoded]:
        wanted, row = set(self.rows), 0
        for path in self.files.paths():
            first = row
            with pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
                for batch in file.iter_batches(32, columns=["image"]):
                    for cell in batch.column(0):
                        if row in wanted:
                            yield _encoded(f"{path}, row {row - first}", cell.as_py())
                        row += 1
                    if row > self.rows[-1]:
                        return

    def subset(self, rows: Iterable[int]) -> "ParquetImages":
        return ParquetImages(self.files, tuple(self.rows[row] for row in rows))


def _encoded(name: str, cell: object) -> Encoded:
    content = cell.get("bytes") if isinstance(cell, dict) else cell
    if not isinstance(content, bytes):
        raise InputError(f"{name}: the image column holds no bytes")
    return name, content


def by_content(images: Collection) -> dict[bytes, str]:
    """Each image's name, under the digest of its bytes."""
    return dict(
        (file_digest(image), image) if isinstance(image, str) else (hashlib.sha256(image[1]).digest(), image[0])
        for image in images
    )
