"""Whole files below one root, on a local disk, NFS or an object store."""

import contextlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow
import pyarrow.fs

from zsda.errors import InputError

PARTIAL = "partial"


class Disk:
    def __init__(self, uri: str) -> None:
        if "://" in uri:
            try:
                self.fs, root = pyarrow.fs.FileSystem.from_uri(uri)
            except (pyarrow.ArrowInvalid, OSError):
                # pyarrow's message repeats the URI, which may hold a password.
                raise InputError("the store's URI cannot be opened; give a folder or s3://BUCKET/PREFIX") from None
        else:
            self.fs, root = pyarrow.fs.LocalFileSystem(), Path(uri).expanduser().absolute().as_posix()
        self.root = root.rstrip("/")
        self.is_local = isinstance(self.fs, pyarrow.fs.LocalFileSystem)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def read(self, name: str) -> bytes | None:
        try:
            with self.fs.open_input_file(self.path(name)) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        with self.writing(name) as file:
            file.write(data)

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """All or nothing: an object store commits on close, and a disk by a rename."""
        if self.is_local:
            with self.scratch_file() as path:
                with open(path, "wb") as file:
                    yield file
                self.take(path, name)
        else:
            with self.fs.open_output_stream(self.path(name), compression=None) as file:
                yield file

    @contextlib.contextmanager
    def scratch_file(self) -> Iterator[str]:
        """A free path on this machine, from which `take` can move a file in."""
        path = Path(self.path(PARTIAL) if self.is_local else tempfile.gettempdir(), uuid.uuid4().hex)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield str(path)
        finally:
            path.unlink(missing_ok=True)

    def take(self, path: str, name: str) -> None:
        if self.is_local:
            (target := Path(self.path(name))).parent.mkdir(parents=True, exist_ok=True)
            os.chmod(path, target.parent.stat().st_mode & 0o666)  # safetensors writes for its owner alone
            os.replace(path, target)
        else:
            with open(path, "rb") as file, self.writing(name) as remote:
                shutil.copyfileobj(file, remote, 1 << 24)

    @contextlib.contextmanager
    def local_copy(self, name: str) -> Iterator[str]:
        if self.is_local:
            yield self.path(name)
        else:
            with self.scratch_file() as path:
                with self.fs.open_input_file(self.path(name)) as remote, open(path, "wb") as file:
                    shutil.copyfileobj(remote, file, 1 << 24)
                yield path

    def info(self, name: str) -> pyarrow.fs.FileInfo:
        return self.fs.get_file_info(self.path(name))

    def list(self, folder: str) -> list[pyarrow.fs.FileInfo]:
        selector = pyarrow.fs.FileSelector(self.path(folder), allow_not_found=True)
        return [info for info in self.fs.get_file_info(selector) if info.is_file]

    def delete(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            self.fs.delete_file(self.path(name))
