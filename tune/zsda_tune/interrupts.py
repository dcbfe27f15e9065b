"""Ctrl-C and SIGTERM as one exception, so that both end a command in good order."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_terminated = threading.Event()  # not a kind of exception, because Ray replaces those with its own


def exit_status() -> int:
    return 143 if _terminated.is_set() else 130


def _raise(number: int, frame: FrameType | None) -> None:
    if number == signal.SIGTERM:
        _terminated.set()
    raise KeyboardInterrupt


@contextmanager
def as_exceptions() -> Iterator[None]:
    """Ray installs handlers of its own as it starts, so enter this again afterwards."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {n: signal.signal(n, _raise) for n in (signal.SIGINT, signal.SIGTERM) if on_main_thread}
    try:
        yield
    except SystemExit as ending:
        if ending.code == signal.SIGTERM:  # from Ray's handler, while Ray starts
            _raise(signal.SIGTERM, None)
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Ray crashes if it is interrupted while it connects."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = threading.Event()
    before = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if pressed.is_set():
            raise KeyboardInterrupt
