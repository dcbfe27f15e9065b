"""Stage results, shared by trials, studies and machines.

An entry's address is made from the stage's key and the digests of the inputs that it was computed from,
so a result never meets other inputs than its own. The entry is written last and points to a blob that is
named by its content.
"""

import contextlib
import errno
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from safetensors import SafetensorError

from zsda.errors import InputError
from zsda.pipeline.disk import Disk
from zsda.pipeline.keys import digest_of

FORMAT = 1


class DamagedError(Exception):
    """A stored result is missing, or is not what was written."""


@dataclass(frozen=True)
class Entry:
    stage: str
    key: str
    inputs: dict[str, str]
    """The digest of each input."""
    digest: str
    size: int
    seconds: float
    metrics: dict[str, float]
    curves: dict[str, list[tuple[int, float]]]
    images: dict[str, str]
    """PNG files in base64."""

    @property
    def address(self) -> str:
        return address_of(self.key, self.inputs)


def address_of(key: str, inputs: Mapping[str, str]) -> str:
    return digest_of([key, dict(inputs)])


def checkpoint_name(key: str, inputs: Mapping[str, str]) -> str:
    return f"{key}.{address_of(key, inputs)}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _file_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Store:
    def __init__(self, uri: str) -> None:
        self.disk = Disk(uri)
        written = (self.disk.read("format") or b"").strip()
        if written.isdigit() and int(written) > FORMAT:
            raise InputError(f"the store has format {int(written)}, from a newer zsda; upgrade to open it")
        self._marked = written.isdigit()

    def entry(self, address: str) -> Entry | None:
        """The entry at `address`, unless it is absent or visibly damaged."""
        try:
            fields, checksum = json.loads(self.disk.read(f"entries/{address}.json") or b"")
            entry = Entry(**fields)
        except (ValueError, TypeError):
            return None
        whole = checksum == digest_of(fields) and entry.address == address
        return entry if whole and self.disk.info(_blob(entry.digest)).size == entry.size else None

    def put(self, result: Mapping[str, Any]) -> tuple[str, int]:
        """Stores a result, and gives its digest and size."""
        from zsda.pipeline import serialize  # imports torch, which listing a store does not need

        if not self._marked:
            self.disk.write("format", b"%d\n" % FORMAT)
            self._marked = True
        with self.disk.scratch_file() as path:
            try:
                serialize.write(result, path)
            except SafetensorError as error:  # it has no errno, and a full disk must be told from a bad trial
                raise OSError(errno.ENOSPC if "os error 28" in str(error) else errno.EIO, str(error)) from None
            digest, size = _file_digest(path), os.path.getsize(path)
            self.disk.take(path, _blob(digest))
        return digest, size

    def load(self, digest: str) -> dict[str, Any]:
        """The result with this digest. A damaged one is removed, so that its stage runs again."""
        from zsda.pipeline import serialize

        with contextlib.suppress(FileNotFoundError), self.disk.local_copy(_blob(digest)) as path:
            if _file_digest(path) == digest:
                return serialize.read(path)
        self.disk.delete(_blob(digest))
        raise DamagedError(f"stored result {digest} is missing or damaged")

    def commit(self, entry: Entry) -> None:
        fields = asdict(entry)
        self.disk.write(f"entries/{entry.address}.json", json.dumps([fields, digest_of(fields)]).encode())
        self.disk.delete(f"checkpoints/{checkpoint_name(entry.key, entry.inputs)}")

    def save_checkpoint(self, name: str, data: bytes) -> None:
        self.disk.write(f"checkpoints/{name}", _digest(data).encode() + data)

    def checkpoint(self, name: str) -> bytes | None:
        data = self.disk.read(f"checkpoints/{name}") or b""
        return data[32:] if data[:32] == _digest(data[32:]).encode() else None


def _blob(digest: str) -> str:
    return f"blobs/{digest}.safetensors"
