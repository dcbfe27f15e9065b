"""A trial's output. It is kept in the store, which every worker and the user's machine can see."""

import contextlib
import os
import sys
import tempfile

from zsda.pipeline.disk import Disk
from zsda_tune.home import redact
from zsda_tune.pins import folder_of

MAX_BYTES = 1_000_000


def read(disk: Disk, study_id: str, number: int) -> str:
    return (disk.read(f"{folder_of(study_id)}/{number}.log") or b"").decode()


class Capture:
    """Sends the process's output, that of C libraries included, to the trial's log until it is closed."""

    def __init__(self, disk: Disk, study_id: str, number: int) -> None:
        self.disk, self.name = disk, f"{folder_of(study_id)}/{number}.log"
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._saved_size = 0
        self._flush()
        self._originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        for descriptor in self._originals:
            os.dup2(self._file.fileno(), descriptor)

    @staticmethod
    def _flush() -> None:
        sys.stdout.flush()
        sys.stderr.flush()

    def save(self) -> None:
        """Stores the last megabyte. A log that cannot be written is no reason to lose the trial."""
        self._flush()
        size = os.fstat(self._file.fileno()).st_size
        if size != self._saved_size:
            self._file.seek(max(0, size - MAX_BYTES))
            text = self._file.read(MAX_BYTES).decode(errors="replace")
            with contextlib.suppress(OSError):
                self.disk.write(self.name, redact(text).encode())
                self._saved_size = size

    def close(self) -> None:
        self.save()
        for descriptor, original in self._originals.items():
            os.dup2(original, descriptor)
            os.close(original)
        self._file.close()
