"""What each study needs of the store. The lists lie in the store itself, since several homes may share one."""

from collections.abc import Iterable

import pyarrow.fs

from zsda.pipeline.disk import Disk

_STUDIES = "studies"
_SUFFIX = ".pins"


def folder_of(study_id: str) -> str:
    return f"{_STUDIES}/{study_id}"


def pin(disk: Disk, study_id: str, name: str, keys: Iterable[str]) -> None:
    disk.write(f"{folder_of(study_id)}/{name}{_SUFFIX}", "\n".join(sorted(set(keys))).encode())


def pinned(disk: Disk) -> set[str]:
    selector = pyarrow.fs.FileSelector(disk.path(_STUDIES), allow_not_found=True, recursive=True)
    names = [info.path.removeprefix(disk.path("")) for info in disk.fs.get_file_info(selector)]
    return {key for name in names if name.endswith(_SUFFIX) for key in (disk.read(name) or b"").decode().split()}


def release(disk: Disk, study_id: str) -> None:
    """Removes the study's pins, and the logs beside them."""
    if disk.list(folder_of(study_id)):
        disk.fs.delete_dir(disk.path(folder_of(study_id)))
