"""Kills drivers and workers at random moments, then counts what was lost, repeated or left open."""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from pathlib import Path

import psutil

from zsda_tune.database import Database
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.tracking.client import connect

METHOD = """
import time
from dataclasses import dataclass

def begin(name):
    with open("journal", "a") as file:
        file.write(name + "\\n")
    time.sleep(0.4)

@dataclass(frozen=True)
class Early:
    width: int = 1
    def run(self, ctx):
        begin(f"early {self.width}")
        return {"width": self.width}

@dataclass(frozen=True)
class Late:
    x: float = 0.0
    def run(self, ctx, early):
        begin(f"late {early['width']} {self.x}")
        return {"metrics": {"score": early["width"] + self.x}}

def build():
    return {"early": Early(), "late": Late()}
"""
SWEEP = "method: pipeline:build\nsampler: random\nsearch: {early.width: {low: 1, high: 9}, late.x: {low: 0, high: 1}}\n"
STATUS = {signal.SIGINT: 130, signal.SIGTERM: 143, signal.SIGKILL: -9}


class Chaos:
    def __init__(self, folder, seed):
        self.folder, self.random, self.mark = folder, random.Random(seed), uuid.uuid4().hex
        self.home = Home.locate(folder / "mlruns")
        self.counts = Counter(dict.fromkeys(["lost", "repeated", "open runs", "left processes", "wrong statuses"], 0))
        self.finished, self.executions = {}, {}
        (folder / "pipeline.py").write_text(METHOD)
        (folder / "chaos.yaml").write_text(SWEEP)
        (folder / "journal").touch()

    def start(self, trials):
        command = [sys.executable, "-m", "zsda_tune", "sweep", "chaos.yaml", f"--trials={trials}"]
        with (self.folder / "output").open("a") as log:
            return subprocess.Popen(
                command, cwd=self.folder, env=os.environ | {"CHAOS": self.mark}, stdout=log, stderr=log
            )

    def processes(self, driver=None):
        """The driver's descendants, or else all that this run's drivers have started."""
        if driver:
            return psutil.Process(driver.pid).children(recursive=True)
        marked = (p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("CHAOS") == self.mark)
        return list(marked)

    def journal(self):
        return Counter((self.folder / "journal").read_text().splitlines())

    def await_work(self, driver):
        before = self.journal().total()
        while self.journal().total() == before and driver.poll() is None:
            time.sleep(0.05)

    def kill_worker(self, driver):
        self.await_work(driver)
        time.sleep(self.random.uniform(0, 1))
        while True:
            with contextlib.suppress(psutil.Error, IndexError):  # none is up just now
                self.random.choice([p for p in self.processes(driver) if p.name().startswith("ray::Trial")]).kill()
                break
            time.sleep(0.1)
        self.counts["killed workers"] += 1

    def kill_driver(self, driver, number, has_worked):
        if not has_worked and self.random.random() < 0.4:
            time.sleep(self.random.uniform(0.5, 9))  # while it starts
        else:
            self.await_work(driver)
            time.sleep(self.random.uniform(0, 3))
        family = self.processes(driver)
        driver.send_signal(number)
        if driver.wait(120) != STATUS[number]:
            print(f"{number.name} gave the status {driver.returncode}")
            self.counts["wrong statuses"] += 1
        self.counts[f"killed drivers ({number.name})"] += 1
        left = psutil.wait_procs({*family, *self.processes()}, 45)[1]
        for process in left:
            with contextlib.suppress(psutil.Error):
                self.counts["left processes"] += process.status() != psutil.STATUS_ZOMBIE
                process.kill()

    def audit(self):
        """What was complete at the last audit must be unchanged, and its stages must not have begun again."""
        trials = Record.find(Database(self.home), "chaos").trials
        now = {trial.number: (trial.params, trial.metrics) for trial in trials if trial.state == "complete"}
        journal = self.journal()
        self.counts["lost"] += sum(now.get(number) != result for number, result in self.finished.items())
        self.counts["repeated"] += sum(journal[name] != count for name, count in self.executions.items())
        self.finished = now
        points = [(params["early.width"], params["late.x"]) for params, _ in now.values()]
        self.counts["repeated"] += len(points) - len(set(points))
        self.executions = {name: journal[name] for w, x in points for name in (f"early {w}", f"late {w} {x}")}
        return trials

    def run(self, kills):
        signals = list(STATUS)
        while (done := sum(count for name, count in self.counts.items() if name.startswith("killed"))) < kills:
            driver = self.start(100_000)
            workers = min(kills - done - 1, 2 if signals[0] == signal.SIGTERM else self.random.choice([0, 0, 1]))
            for _ in range(workers):
                self.kill_worker(driver)
            self.kill_driver(driver, signals[0], workers > 0)
            signals.append(signals.pop(0))
            self.audit()
        asked = len(self.audit()) + 3
        self.counts["wrong statuses"] += self.start(asked).wait() != 0
        self.audit()
        client = connect(self.home)
        runs = client.search_runs([client.get_experiment_by_name("chaos").experiment_id], max_results=50_000)
        self.counts["lost"] += abs(asked - len(self.finished)) + abs(asked + 1 - len(runs))
        self.counts["open runs"] += sum(run.info.status != "FINISHED" for run in runs)
        return dict(self.counts, trials=asked)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(Chaos(Path(folder), options.seed).run(options.kills))


if __name__ == "__main__":
    main()
