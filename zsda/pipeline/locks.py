"""Lets one worker at a time compute a result. A lock only saves work: results are right without it."""

import contextlib
import threading
import uuid
from collections.abc import Iterator

import filelock

from zsda.pipeline.disk import Disk

LEASE_SECONDS = 20.0


def attempt(disk: Disk, name: str) -> contextlib.AbstractContextManager[bool]:
    """Holds the lock for the block if it is free, and says whether it was. A dead holder frees it."""
    return _file_lock(disk, name) if disk.is_local else lease(disk, name)


@contextlib.contextmanager
def _file_lock(disk: Disk, name: str) -> Iterator[bool]:
    lock = filelock.FileLock(disk.path(f"locks/{name}.lock"))
    with contextlib.suppress(filelock.Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextlib.contextmanager
def lease(disk: Disk, name: str, seconds: float = LEASE_SECONDS) -> Iterator[bool]:
    """A lock for stores with no exclusive create: write a claim, then look for other live ones.

    Of two workers that claim together, at least one sees the other and withdraws. Claims are aged
    against each other, so only the store's clock matters.
    """
    token = uuid.uuid4().hex
    claim = f"locks/{name}/{token}"
    released = threading.Event()

    def renew() -> None:
        while not released.wait(seconds / 4):
            with contextlib.suppress(OSError):
                disk.write(claim, b"claim")

    renewal = threading.Thread(target=renew, daemon=True)
    disk.write(claim, b"claim")
    renewal.start()
    try:
        written = {info.base_name: info.mtime_ns / 1e9 for info in disk.list(f"locks/{name}")}
        now = written.pop(token)
        yield all(now - then > seconds for then in written.values())
    finally:
        released.set()
        renewal.join()
        disk.delete(claim)
