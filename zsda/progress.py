"""Progress bars for long reads and downloads."""

import sys
from typing import Any


def bar_settings(label: str) -> dict[str, Any]:
    """Arguments for tqdm: nothing for a short job, and few lines in a log."""
    return {"desc": label, "delay": 2, "mininterval": 0.2 if sys.stderr.isatty() else 10}
