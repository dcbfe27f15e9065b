"""Ctrl-C and SIGTERM as one exception, so that both end a command in good order."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Terminated(KeyboardInterrupt):
    """SIGTERM."""


def _raise(number: int, frame: FrameType | None) -> None:
    raise Terminated if number == signal.SIGTERM else KeyboardInterrupt


@contextmanager
def as_exceptions() -> Iterator[None]:
    """Ray installs handlers of its own as it starts, so enter this again afterwards."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, _raise) for n in (signal.SIGINT, signal.SIGTERM) if on_main_thread}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
