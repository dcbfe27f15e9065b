"""Turns what ends a command into a message and an exit status."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from zsda.errors import InputError
from zsda_tune import interrupts
from zsda_tune.home import redact


class Failure(Exception):
    """The work failed, and the message says all that is known."""


def _is_environmental(error: Exception) -> bool:
    """A full disk or a server that is down. In a stage, the traceback is what the user needs."""
    is_library = type(error).__module__.partition(".")[0] in ("sqlalchemy", "optuna", "mlflow")
    return (isinstance(error, OSError) or is_library) and not hasattr(error, "__notes__")


@contextmanager
def handled() -> Iterator[None]:
    try:
        with interrupts.as_exceptions():
            yield
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr, flush=True)
        with suppress(OSError):
            sys.stdout.flush()
        # All is closed by now, and Python's own ending can crash in a library that was only half started.
        os._exit(interrupts.exit_status())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it ends
        sys.exit(1)
    except Exception as error:
        if isinstance(error, InputError | Failure):
            message = f"error: {error}"
        elif _is_environmental(error):
            message = f"error: {getattr(error.__cause__ or error, 'orig', error)}"
        else:
            message = traceback.format_exc().rstrip()
        print(redact(message), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
