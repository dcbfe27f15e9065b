"""Compares samplers over many seeds, by replaying the measured grid that `benchmarks.selection` has for the digits."""

import argparse
import json
import math
import statistics
import tempfile

import zsda_tune
from benchmarks import results, selection
from benchmarks.simulation import searching, simulate
from zsda_tune import sweep_file
from zsda_tune.home import Home
from zsda_tune.record import Record

SPACES = {
    "the grid": selection.DIGITS_GRID,
    # The replayed score ignores the rate, but each new value costs a new prefix.
    "with a continuous cogan.lr": selection.DIGITS_GRID | {"cogan.lr": {"low": 9e-4, "high": 1.1e-3}},
}
TRIALS = 24
MOST_TRIALS = math.prod(map(len, selection.DIGITS_GRID.values()))
LIVE_TRIALS = 10
WORKERS = 2
FIRST_SEED = 100  # cost_aware was developed on lower ones


def sweep(**changes):
    content = sweep_file.load("quickstart").spec.model_dump(include={"method", "task", "params"}, exclude_none=True)
    return content | {"name": "replay", "search": selection.DIGITS_GRID} | changes


def measured():
    """The table's score for a point, and each stage's median time."""

    def place(point):
        return tuple(point[name] for name in selection.DIGITS_GRID)

    rows = [row for row in results.read("selection") if row["cell"] == selection.DIGITS]
    scores = {place(json.loads(row["params"])): selection.score(row) for row in rows}
    times = [json.loads(row["seconds"]) for row in rows]
    medians = {name: statistics.median(each[name] for each in times) for name in times[0]}
    return lambda point: scores[place(point)], medians


def cost_of(goal, history):
    return next((cost for cost, score in history if score >= goal), math.inf)


def replay(space, seed, score, times):
    """For each sampler, the seconds of computing until it has the stock search's final score."""

    def history(sampler, trials, **settings):
        content = sweep(search=space, sampler={"name": sampler, "seed": seed}, trials=trials)
        with tempfile.TemporaryDirectory() as folder, searching(content, folder) as search:
            return simulate(search, WORKERS, times, score, **settings).history

    stock = history("tpe", TRIALS, reuse=False)
    goal = max(score for _, score in stock)
    ours = {name: cost_of(goal, history(name, MOST_TRIALS, enough=goal)) for name in ("tpe", "cost_aware")}
    return {"stock TPE, all its trials": stock[-1][0], "stock TPE": cost_of(goal, stock)} | ours


def live(score, times):
    """Really runs `cost_aware` from an empty home, and shows its course beside the table's."""
    with tempfile.TemporaryDirectory() as home:
        zsda_tune.sweep(sweep(sampler="cost_aware", trials=LIVE_TRIALS), home=home)
        trials = sorted(Record.read(Home.locate(home), "replay").trials, key=lambda trial: trial.ended)
    spent, rows = 0, [["trial", "seconds so far", "score", "in the table"]]
    for trial in trials:
        spent += trial.stage_seconds(reused=False)
        rows.append([trial.number, round(spent), f"{trial.metrics['score']:.2f}", f"{score(trial.params):.2f}"])
    print(results.markdown(rows))
    computed = {use["address"]: name for trial in trials for name, use in trial.runs[0]["stages"].items()}
    print(f"the table's times for these stages add up to {sum(times.get(name, 0) for name in computed.values()):.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--live", action="store_true", help="also run one real sweep")
    options = parser.parse_args()
    score, times = measured()
    for name, space in SPACES.items() if options.seeds else ():
        found = [replay(space, seed, score, times) for seed in range(FIRST_SEED, FIRST_SEED + options.seeds)]
        medians = (f"{key} {statistics.median(each[key] for each in found):.0f} s" for key in found[0])
        print(f"{name}: {'; '.join(medians)}", flush=True)
    if options.live:
        live(score, times)


if __name__ == "__main__":
    main()
