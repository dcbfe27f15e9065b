"""Carries the files that stages read through the store, to each node that needs them, once."""

import dataclasses
import shutil
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import filelock
import platformdirs
from tqdm import tqdm

from zsda.pipeline.disk import Disk
from zsda.pipeline.files import Files
from zsda.pipeline.keys import Keys
from zsda.progress import bar_settings
from zsda_tune.home import redact
from zsda_tune.pins import folder_of, pin
from zsda_tune.plan import Plan
from zsda_tune.space import METHOD, Choices, Space

_PINS = "files"


def ship(plan: Plan, space: Space, disk: Disk, study_id: str) -> None:
    """Uploads what any point of the space may read, unless the store has it."""
    for method in space.defaults:
        choices = [{n: v} for n, d in space.active(method).items() if isinstance(d, Choices) for v in d.values]
        for point in [{}, *choices, *space.enqueued]:
            for task in plan.tasks:
                plan.keys.plain(list(plan.stages(point.get(METHOD, method), task, point).values()))
    pin(disk, study_id, _PINS, plan.keys.files)
    for digest, files in plan.keys.files.items():
        if not disk.info(f"files/{digest}.complete").is_file:
            members = tqdm(
                list(zip(files.names, files.paths(), strict=True)),
                **bar_settings(f"upload {files.root.name}"),
            )
            with (
                disk.writing(f"files/{digest}.tar") as file,
                tarfile.open(None, "w|", file, dereference=True) as archive,
            ):
                for name, path in members:
                    archive.add(path, f"root/{name}".rstrip("/"))
            disk.write(f"files/{digest}.complete", b"\n")  # an object store commits a broken-off stream too


def unshared(store: str, study_id: str) -> str | None:
    """What is wrong, if this machine does not see the store that `ship` wrote to."""
    try:
        if Disk(store).info(f"{folder_of(study_id)}/{_PINS}.pins").is_file:
            return None
        cause = ""
    except (OSError, ValueError) as error:
        cause = f" ({error})"
    return redact(
        f"a node of the cluster cannot see the store {store}{cause}; "
        "set --store to s3://BUCKET/PREFIX, or to a folder that every node mounts at the same path"
    )


class Delivery:
    def __init__(self, disk: Disk, keys: Keys) -> None:
        self.disk, self.keys = disk, keys
        self.cache = platformdirs.user_cache_path("zsda") / "shipped"

    def localise(self, value: Any) -> Any:
        """`value` with each path replaced by that of a copy on this node."""
        if isinstance(value, Path):
            return self._copy(self.keys.content(value), value.name)
        if isinstance(value, Files):
            digest = self.keys.content(value)
            return Files(self._copy(digest, value.root.name), self.keys.files[digest].names)
        if isinstance(value, tuple | list):
            return type(value)(map(self.localise, value))
        if isinstance(value, Mapping):
            return {key: self.localise(item) for key, item in value.items()}
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {f.name: self.localise(getattr(value, f.name)) for f in dataclasses.fields(value) if f.init}
            return dataclasses.replace(value, **fields)
        return value

    def _copy(self, digest: str, name: str) -> Path:
        path = self.cache / digest / (name or "root")
        with filelock.FileLock(self.cache / f"{digest}.lock"):
            if not path.exists():
                with (
                    tempfile.TemporaryDirectory(dir=self.cache) as scratch,
                    self.disk.fs.open_input_stream(self.disk.path(f"files/{digest}.tar"), buffer_size=1 << 23) as file,
                    tarfile.open(None, "r|", file) as archive,
                ):
                    archive.extractall(scratch, filter="data")
                    path.parent.mkdir(exist_ok=True)
                    shutil.move(Path(scratch, "root"), path)
        return path
