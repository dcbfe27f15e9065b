"""Times the other commands, each on a small input and on one ten times as large."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import results
from benchmarks.simulation import searching
from zsda_tune import sweep_file
from zsda_tune.events import Ended

SEARCH = {
    "cogan.generator_shared_layers": [4, 5, 6],
    "cotraining.lambda_diff": {"low": 0, "high": 1},
    "cotraining.supplementary_ratio": [0.8, 1, 1.6, 2, 4],
    "target_branch.lambda_con": {"low": 1e-3, "high": 0.1, "log": True},
}
DIGITS = {"interest": "digits", "irrelevant": "font-letters", "source": "gray", "target": "negative"}


def timed(folder, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "zsda_tune", *map(str, arguments)]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1000:.0f} MB"


def studies(folder, trials):
    """The study has made-up results, in a record of the real method's size."""
    content = {"name": "many", "method": "shift_transfer", "task": DIGITS, "search": SEARCH, "sampler": "random"}
    with searching(content | {"trials": trials}, folder / "mlruns") as search:
        names = list(search.plan.graphs({})[0].nodes)
        while trial := search.next():
            use = dict.fromkeys(("key", "address", "digest"), f"{trial.number:032}")
            uses = dict.fromkeys(names, use | {"seconds": 1.0, "reused": trial.number > 0, "ended": time.time()})
            metrics = dict.fromkeys(("score", "target_accuracy"), sum(trial.params.values()))
            search.hear(trial.number, [Ended([{"task": "task", "seed": 0, "metrics": metrics, "stages": uses}], None)])
    timed(folder, "list")  # the first call after an install reads the methods
    commands = [["--help"], ["trials", "many"], ["list"], ["report", "many"], ["store"]]
    return {command[0]: timed(folder, *command) for command in commands}


def images(folder, count):
    random = np.random.default_rng(0)
    for role, size in (("source", count), ("old", 100), ("new", 100)):
        for number in range(size):
            (place := folder / role / str(number % 10)).mkdir(parents=True, exist_ok=True)
            Image.fromarray(random.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(place / f"{number}.png")
    task = {"source": "source", "irrelevant_source": "old", "irrelevant_target": "new"}
    (folder / "read.yaml").write_text(sweep_file.dump({"method": "source_only", "preset": "smoke", "task": task}))
    found = {
        "run, reading the images": timed(folder, "run", "read.yaml"),
        "run again": timed(folder, "run", "read.yaml"),
    }
    timed(folder, "sweep", "read.yaml")
    found["export"] = timed(folder, "export", "read", "--out", "best")
    return found | {"predict": timed(folder, "predict", "best", "source")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", nargs="*", default=["studies", "images"])
    for which in parser.parse_args().which:
        measure, sizes, unit = {
            "studies": (studies, (200, 2000), "trials"),
            "images": (images, (20_000, 200_000), "images"),
        }[which]
        found = []
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                found.append(measure(Path(folder), size))
        rows = [[name, *(each[name] for each in found)] for name in found[0]]
        print(results.markdown([["command", *(f"{size:,} {unit}" for size in sizes)], *rows]))


if __name__ == "__main__":
    main()
