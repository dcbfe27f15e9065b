"""The folder that an export goes to. It may replace an earlier export, and nothing else."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zsda.errors import InputError
from zsda.pipeline.files import file_digest, walk
from zsda_tune.home import check_folder

MANIFEST = "export.json"
FORMAT = 1


def _check(out: Path) -> None:
    check_folder(out)
    if not out.is_dir():
        return
    try:
        written = dict(json.loads((out / MANIFEST).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        written = {}
    for name in walk(out):
        if not (written and name == MANIFEST) and (
            name not in written or written[name] != file_digest(out / name).hex()
        ):
            what = "has changed since it was exported" if name in written else "is no part of an export"
            raise InputError(f"{out} holds {name}, which {what}; name a new or empty folder")


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A folder to fill. It becomes `out` if the block succeeds."""
    _check(out)
    with tempfile.TemporaryDirectory(prefix="zsda-") as scratch:
        yield (folder := Path(scratch))
        files = {name: file_digest(folder / name).hex() for name in walk(folder)}
        (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, "files": files}, indent=2) + "\n")
        _check(out)
        out.mkdir(parents=True, exist_ok=True)
        for old in out.iterdir():
            shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
        for new in folder.iterdir():
            shutil.move(new, out)
