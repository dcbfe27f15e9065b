"""Whole sweeps beside the stock stack: each from an empty home, in a process of its own, on idle cores."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from zsda_tune import ray_session, sweep_file
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.space import identity

TABLES_6_AND_7 = {
    "target_branch.lambda_con": [0.001, 0.005, 0.01, 0.02, 0.1],
    "cotraining.supplementary_ratio": [0.8, 1, 1.6, 2, 4],
}
EMPTY = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Empty:
    x: float = 0.0
    def run(self, ctx):
        return {"metrics": {"score": self.x}}

def build():
    return {"empty": Empty()}
"""


def seconds(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return time.perf_counter() - start


def both(folder, content):
    """Wall time of ours and of the stock stack, our record, and the stock stack's rows."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    (folder / "nothing.py").write_text(EMPTY)
    (path := folder / "sweep.yaml").write_text(sweep_file.dump(content | {"name": "sweep"}))
    stock = seconds("benchmarks.stock", path, folder / "stock")
    ours = seconds("zsda_tune", "sweep", path, "--home", folder / "ours")
    record = Record.read(Home.locate(folder / "ours"), "sweep")
    return ours, stock, record, json.loads((folder / "stock/results.json").read_text())


def bound(record, workers):
    """No schedule beats this: the work shared evenly, or the shared prefix and then the rest shared evenly."""
    uses = [trial.runs[0]["stages"] for trial in record.trials]
    distinct = {use["address"]: (name, use["seconds"]) for stages in uses for name, use in stages.items()}
    total = sum(cost for _, cost in distinct.values())
    prefix = sum(uses[0][name]["seconds"] for name in ("irrelevant", "cogan", "source_gan"))
    late = sum(
        cost for name, cost in distinct.values() if name in ("cotraining", "target_branch", "classifier", "score")
    )
    return max(total / workers, prefix + late / workers), sum(use["seconds"] for s in uses for use in s.values())


def grid(folder, base):
    content = sweep_file.load(base).spec.model_dump(include={"method", "preset", "task", "params"}, exclude_none=True)
    ours, stock, record, rows = both(folder, content | {"search": TABLES_6_AND_7, "sampler": "grid"})
    scores = {identity(row["params"]): row["score"] for row in rows}
    equal = sum(scores[identity(trial.params)] == trial.metrics["score"] for trial in record.trials)
    workers = ray_session.cores()
    least, unshared = bound(record, workers)
    waited = sum(trial.waited for trial in record.trials)
    print(f"grid on {base}: {ours:.0f} s against {stock:.0f} s, {stock / ours:.2f}x; {equal} of 25 scores equal")
    print(f"  the stage times allow {least:.0f} s, {stock / least:.2f}x; that is {100 * least / ours:.0f}% reached")
    print(f"  without reuse they add up to {unshared / workers:.0f} s for each worker")
    print(f"  workers waited {waited:.0f} s, {100 * waited / workers / ours:.0f}% of their time")


def empty(folder, few=10, many=310):
    content = {"method": "nothing:build", "search": {"empty.x": {"low": 0, "high": 1}}, "sampler": "random"}
    short, long = (both(folder, content | {"trials": trials})[:2] for trials in (few, many))
    ours, stock = ((b - a) / (many - few) for a, b in zip(short, long, strict=True))
    print(f"{few} empty trials: {short[0]:.1f} s against {short[1]:.1f} s")
    print(f"one more: {1000 * ours:.0f} ms against {1000 * stock:.0f} ms, {stock / ours:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", nargs="*", default=["empty", "grid"])
    parser.add_argument("--base", default="quickstart", help="a sweep with the grid's task and sizes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "empty" in options.which:
            empty(folder)
        if "grid" in options.which:
            grid(folder, options.base)


if __name__ == "__main__":
    main()
