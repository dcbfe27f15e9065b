"""What several test modules set up."""

import os
import shutil
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from zsda.data import packaged
from zsda.pipeline.runner import run_graphs
from zsda.pipeline.store import Store
from zsda_tune import listing, sweep_file
from zsda_tune.database import Database
from zsda_tune.driver import checked
from zsda_tune.events import Ended
from zsda_tune.execution import Account, describe
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.search import Search

ROOT = Path(__file__).parents[1]
ZSDA = [sys.executable, "-m", "zsda_tune"]
DIGITS = {"interest": "digits", "irrelevant": "font-letters", "source": "gray", "target": "negative"}
FOLDERS = {role: role for role in ("source", "irrelevant_source", "irrelevant_target", "target_test")}


class Project:
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.journal = folder, folder / "journal"
        self.home = Home.locate(folder / "mlruns")
        self.journal.touch()
        shutil.copy(Path(__file__).with_name("toy.py"), folder)

    def write(self, name="study", **content):
        (path := self.folder / f"{name}.yaml").write_text(sweep_file.dump(content), encoding="utf-8")
        return path

    def toy(self, name="study", params=None, **content):
        return self.write(
            name, method="toy:build", params={"pretrain.journal": str(self.journal)} | (params or {}), **content
        )

    def executions(self, stage=""):
        return Counter(line for line in self.journal.read_text().splitlines() if line.startswith(stage))

    def record(self, name="study"):
        return Record.read(self.home, name)

    def rows(self, name="study"):
        return listing.rows(self.record(name))

    @contextmanager
    def searching(self, path, **settings):
        sweep = sweep_file.load(path, settings)
        record = Record.find(Database(self.home), sweep.spec.name)
        with checked(sweep, self.home, record, False) as (plan, space, edition):
            record.revise(edition, [])
            yield Search(plan, space, record)

    def search(self, path, **settings):
        """A sweep without Ray and MLflow, one trial at a time."""
        with self.searching(path, **settings) as search:
            while trial := search.next():
                self.run(search, trial)
        return search.record

    def run(self, search, trial):
        events, error = [], None
        account = Account(graphs := search.plan.graphs(trial.params), events.append, lambda line: None)
        try:
            run_graphs(graphs, Store(self.home.store), search.plan.runtime, account)
        except Exception as raised:
            error = describe(raised)
        search.hear(trial.number, [*events, Ended(account.runs, error)])


def write_folders(root, side=16, per_class=12):
    """A folder task of three digits, from gray to negative, with letters as the other things."""
    digits, labels = packaged.read_digits(packaged.digit_files(), "train")
    letters = packaged.draw_letters(packaged.font_files(), "test")[0]

    def save(folder, images):
        folder.mkdir(parents=True)
        for number, image in enumerate(images):
            Image.fromarray(image).resize((side, side)).save(folder / f"{number:03}.png")

    for label, name in enumerate(["zero", "one", "twö"]):
        save(root / "source" / name, digits[labels == label][:per_class])
        save(root / "target_test" / name, 255 - digits[labels == label][-per_class:])
    save(root / "irrelevant_source", letters[:40])
    save(root / "irrelevant_target" / "deeper", 255 - letters[40:80])


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return found


def program(name):
    """The program's path. Outside CI, a test that lacks it is skipped."""
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


def mlflow_runs(home, study="study"):
    """The parent run, and the child runs in the order of their trials."""
    from zsda_tune.tracking.client import connect

    client = connect(home)
    runs = client.search_runs([client.get_experiment_by_name(study).experiment_id])
    (parent,) = (run for run in runs if "mlflow.parentRunId" not in run.data.tags)
    return (
        client,
        parent,
        sorted((run for run in runs if run is not parent), key=lambda run: int(run.data.tags["zsda.trial"])),
    )
