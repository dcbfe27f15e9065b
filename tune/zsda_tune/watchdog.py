"""Ends what is left of a local Ray when its driver ends, however that happens.

Ray's agents outlive a driver that stops while they are starting.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator

import psutil

STARTING_SECONDS = 30


@contextlib.contextmanager
def watching(home: str) -> Iterator[None]:
    """For the processes that were started with this private HOME."""
    with subprocess.Popen([sys.executable, "-P", __file__, home], stdin=subprocess.PIPE, start_new_session=True):
        yield


def _with_home(home: str, processes: Iterable[psutil.Process]) -> Iterator[psutil.Process]:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.environ().get("HOME") == home:
                yield process


def _watch(home: str) -> None:
    driver, found = psutil.Process(os.getppid()), set[psutil.Process]()
    reader = threading.Thread(target=sys.stdin.read)  # until the driver closes the pipe, or dies
    reader.start()
    deadline = time.monotonic() + STARTING_SECONDS
    while reader.is_alive() and time.monotonic() < deadline:
        # An agent soon overwrites its environment with a title, so it has to be seen early.
        with contextlib.suppress(psutil.Error):
            found.update(_with_home(home, driver.children(recursive=True)))
        reader.join(0.2)
    reader.join()
    for process in found.union(_with_home(home, psutil.process_iter())):
        with contextlib.suppress(psutil.Error):
            process.kill()
    shutil.rmtree(home, ignore_errors=True)


if __name__ == "__main__":
    _watch(sys.argv[1])
