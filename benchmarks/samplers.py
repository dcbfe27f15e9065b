"""Compares samplers over many seeds, by replaying a measured table of scores and stage times."""

import argparse
import json
import math
import statistics
import tempfile

import zsda_tune
from benchmarks import results
from benchmarks.simulation import searching, simulate
from zsda_tune import sweep_file
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.space import identity

SEARCH = {
    "cogan.generator_shared_layers": [4, 5, 6],
    "cogan.discriminator_shared_layers": [4, 5, 6],
    "cotraining.supplementary_ratio": [0.8, 4],
    "target_branch.lambda_con": [0.01, 1],
    "target_branch.lambda_task": [0.01, 0.1, 1],
}
TRIALS = 24
WORKERS = 2


def sweep(**changes):
    content = sweep_file.load("quickstart").spec.model_dump(include={"method", "task", "params"}, exclude_none=True)
    return content | {"name": "replay", "search": SEARCH} | changes


def measure(home):
    """Really runs every point."""
    zsda_tune.sweep(sweep(sampler="grid"), home=home)
    for trial in Record.read(Home.locate(home), "replay").trials:
        times = {name: round(use["seconds"], 2) for name, use in trial.runs[0]["stages"].items()}
        metrics = {name: round(trial.metrics[name], 4) for name in ("score", "target_accuracy")}
        results.add("replay", point=identity(trial.params), **metrics, seconds=json.dumps(times))


def measured():
    """The table's scores by point, and each stage's median time."""
    rows = results.read("replay")
    times = [json.loads(row["seconds"]) for row in rows]
    medians = {name: statistics.median(each[name] for each in times) for name in times[0]}
    return {row["point"]: float(row["score"]) for row in rows}, medians


def replay(seeds):
    scores, times = measured()

    def history(sampler, seed, trials, reuse=True):
        content = sweep(sampler={"name": sampler, "seed": seed}, trials=trials)
        with tempfile.TemporaryDirectory() as folder, searching(content, folder) as search:
            return simulate(search, WORKERS, lambda n, _: times[n], lambda p: scores[identity(p)], reuse).history

    costs, finals = {"stock TPE": [], "tpe": [], "cost_aware": []}, {"tpe": [], "cost_aware": []}
    for seed in range(seeds):
        runs = {"stock TPE": history("tpe", seed, TRIALS, reuse=False)}
        runs |= {name: history(name, seed, 3 * TRIALS) for name in finals}
        goal = max(score for _, score in runs["stock TPE"])
        for name, run in runs.items():
            costs[name].append(next((cost for cost, score in run if score >= goal), math.inf))
        for name in finals:
            finals[name].append((runs[name][TRIALS - 1][0], max(score for _, score in runs[name][:TRIALS])))
    print(f"the best of {len(scores)} points has {max(scores.values()):.2f}")
    for name, found in costs.items():
        print(f"{name}: a median of {statistics.median(found):.0f} s to reach stock TPE's final score")
    for name, found in finals.items():
        cost, best = map(statistics.fmean, zip(*found, strict=True))
        print(f"{name}: {TRIALS} trials take {cost:.0f} s and find {best:.2f} on average")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--home", default="mlruns", help="for measuring the table, if results/replay.csv is absent")
    options = parser.parse_args()
    if not results.read("replay"):
        measure(options.home)
    replay(options.seeds)


if __name__ == "__main__":
    main()
