"""Files that a stage reads. They count in its key by name and content, wherever they lie."""

import hashlib
import json
import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from zsda.errors import InputError

_LITTER = {".ds_store", "thumbs.db", "desktop.ini", "__macosx", "__pycache__"}


def is_litter(name: str) -> bool:
    """Whether an operating system or a tool, and not the user, left this file."""
    return name.lower() in _LITTER or name.startswith("._")


def normal(name: str) -> str:
    """One spelling for accents, which macOS stores decomposed."""
    return unicodedata.normalize("NFC", name)


def walk(root: Path, skip: Callable[[str], bool] = is_litter) -> tuple[str, ...]:
    """The files below `root`, as sorted relative names. Follows links, but not round a loop."""
    found = []
    pending = [("", frozenset([os.path.realpath(root)]))]
    while pending:
        prefix, ancestors = pending.pop()
        with os.scandir(root / prefix) as entries:
            for entry in entries:
                if skip(entry.name):
                    continue
                if not entry.is_dir():
                    found.append(prefix + entry.name)
                elif (real := os.path.realpath(entry)) not in ancestors:
                    pending.append((f"{prefix}{entry.name}/", ancestors | {real}))
    return tuple(sorted(found, key=normal))


@dataclass(frozen=True, eq=False)
class Files:
    """Chosen files below a folder."""

    root: Path
    names: tuple[str, ...]

    @classmethod
    def at(cls, path: Path) -> "Files":
        """One file, or everything in a folder."""
        return cls(path, walk(path) if path.is_dir() else ("",))

    def paths(self) -> list[str]:
        root = str(self.root)
        return [os.path.join(root, name) if name else root for name in self.names]

    def digest(self) -> str:
        total = hashlib.sha256(json.dumps([normal(name) for name in self.names]).encode())
        for path in self.paths():
            total.update(file_digest(path))
        return total.hexdigest()


def file_digest(path: str | Path) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            digest = hashlib.sha256()
            while block := file.read(1 << 16):
                digest.update(block)
            return digest.digest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
