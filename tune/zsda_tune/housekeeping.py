"""What the store holds, freeing what no study needs, and removing studies."""

import shutil
import time
from collections import defaultdict
from dataclasses import dataclass

from zsda.pipeline.disk import PARTIAL
from zsda.pipeline.store import Entry, Store
from zsda_tune import pins
from zsda_tune.database import Database
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.tracking.client import connect, delete_experiment

GRACE_SECONDS = 3600  # a file that nothing points to may be about to be committed


@dataclass
class Usage:
    count: int = 0
    size: int = 0
    seconds: float = 0.0
    unneeded: int = 0
    """Bytes that pruning frees."""

    def add(self, size: int, is_needed: bool, seconds: float = 0.0) -> None:
        self.count, self.size, self.seconds = self.count + 1, self.size + size, self.seconds + seconds
        self.unneeded += 0 if is_needed else size


def survey(home: Home, prune: bool = False) -> dict[str, Usage]:
    """The store's use by stage, before any pruning."""
    store, usage = Store(home.store), defaultdict[str, Usage](Usage)
    disk = store.disk
    # Listed before the pins are read: whatever a running trial has written, it has pinned before.
    listed = {folder: disk.list(folder) for folder in ("blobs", "entries", "checkpoints", "files", PARTIAL)}
    entries = {info.base_name: store.entry(info.base_name.partition(".")[0]) for info in listed["entries"]}
    whole: dict[str, Entry] = {name: entry for name, entry in entries.items() if entry}
    keys = pins.pinned(disk)
    needed = _recorded_digests(home) | {entry.digest for entry in whole.values() if entry.key in keys}
    owners = {entry.digest: entry for entry in whole.values()}
    for folder in ("entries", "blobs", "checkpoints", "files", PARTIAL):  # an entry never outlives its blob
        for info in listed[folder]:
            stem, is_recent = (
                info.base_name.partition(".")[0],
                time.time() - info.mtime_ns / 1e9 < GRACE_SECONDS,
            )
            if folder == "entries":
                entry = whole.get(info.base_name)
                keep = (entry.key in keys or entry.digest in needed) if entry else is_recent
            elif folder == "blobs":
                entry = owners.get(stem)
                keep = stem in needed or (is_recent and not entry)
                usage[entry.stage if entry else "(other)"].add(info.size, keep, entry.seconds if entry else 0)
            else:
                keep = is_recent if folder == PARTIAL else stem in keys
                usage[f"({folder})"].add(info.size, keep)
            if prune and not keep:
                disk.delete(f"{folder}/{info.base_name}")
    return dict(usage)


def _recorded_digests(home: Home) -> set[str]:
    database = Database(home)
    trials = [trial for name in database.studies() for trial in Record.find(database, name).trials]
    return {use["digest"] for trial in trials for run in trial.runs for use in run["stages"].values()}


def delete_study(home: Home, name: str) -> None:
    """Its results stay in the store until that is pruned. The record goes last, so a failure can be retried."""
    record = Record.read(home, name)
    with record.database.exclusive(name):
        if home.tracking or home.mlflow_file.exists():
            delete_experiment(connect(home), name, record.meta["id"])
        shutil.rmtree(home.folder / "artifacts" / record.meta["id"], ignore_errors=True)
        pins.release(Store(home.store).disk, record.meta["id"])
        record.delete()
