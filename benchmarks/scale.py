"""Efficiency with many simulated workers and measured stage times, and the driver's cost as a study grows."""

import argparse
import math
import statistics
import tempfile

from benchmarks import results
from benchmarks.samplers import measured, sweep
from benchmarks.simulation import searching, simulate

LATE = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2]


def run(sampler, workers, trials, storage):
    """A grid with eight late values under each prefix, or the same two parameters as ranges."""
    search = {"cogan.lr": {"low": 1e-4, "high": 1e-2, "log": True}, "target_branch.lambda_con": {"low": 0, "high": 1}}
    if sampler == "grid":
        search = {"cogan.lr": [1e-3 + 1e-6 * n for n in range(trials // len(LATE))], "target_branch.lambda_con": LATE}
    times = measured()[1]

    def score(point):
        return -abs(math.log(point["cogan.lr"] / 1e-3)) - abs(point["target_branch.lambda_con"] - 0.3)

    with tempfile.TemporaryDirectory() as folder:
        content = sweep(name=folder, search=search, sampler=sampler, trials=trials)
        with searching(content, folder, storage) as found:
            return simulate(found, workers, times, score)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage", help="Optuna's database; by default SQLite")
    parser.add_argument("--samplers", nargs="+", default=["grid", "tpe"])
    options = parser.parse_args()
    rows = [
        ["sampler", "workers", "trials", "computing", "waiting", "driver busy", "ms a trial: first 200", "last 200"]
    ]
    for sampler in options.samplers:
        for workers, trials in ((8, 200), (64, 2000), (512, 4096)):
            found = run(sampler, workers, trials, options.storage)
            shares = found.computed / workers, found.waited / workers, sum(found.driver)
            costs = (f"{1000 * statistics.fmean(part):.0f}" for part in (found.driver[:200], found.driver[-200:]))
            rows.append([sampler, workers, trials, *(f"{100 * share / found.wall:.0f}%" for share in shares), *costs])
    print(results.markdown(rows))


if __name__ == "__main__":
    main()
