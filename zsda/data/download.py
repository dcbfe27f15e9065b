"""Checksummed downloads into the data folder."""

import hashlib
import shutil
import urllib.request
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from zsda.errors import InputError
from zsda.progress import bar_settings

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Remote:
    url: str
    checksum: str
    """`md5:HEX` or `sha256:HEX`, as its publisher gives it."""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def fetch(remotes: Sequence[Remote], folder: Path) -> list[Path]:
    """The files in `folder`, downloading those that are not there yet."""
    for remote in remotes:
        path = folder / remote.name
        if path.exists():
            _verify(path, remote, f"{path} is damaged or incomplete; delete it and try again")
            continue
        partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
        try:
            _download(remote, partial)
            _verify(partial, remote, f"{remote.url} did not give the expected file; try again")
            partial.replace(path)
        except OSError as error:
            missing = "".join(f"\n  {r.url}" for r in remotes if not (folder / r.name).exists())
            raise InputError(f"cannot download ({error}). Put these files in {folder}:{missing}") from None
        finally:
            partial.unlink(missing_ok=True)
    return [folder / remote.name for remote in remotes]


def _download(remote: Remote, path: Path) -> None:
    with urllib.request.urlopen(remote.url, timeout=TIMEOUT_SECONDS) as response:
        path.parent.mkdir(parents=True, exist_ok=True)
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm.wrapattr(response, "read", size, **bar_settings(remote.name)) as counted, path.open("wb") as file:
            shutil.copyfileobj(counted, file)


def _verify(path: Path, remote: Remote, problem: str) -> None:
    algorithm, _, expected = remote.checksum.partition(":")
    with path.open("rb") as file:
        if hashlib.file_digest(file, algorithm).hexdigest() != expected:
            raise InputError(f"wrong checksum: {problem}")
