"""Target accuracy lost by picking on `score` instead of the best trial. Rows in results/selection.csv are skipped."""

import itertools
import json
import random
import re
import statistics
from collections import defaultdict
from functools import partial

from scipy.stats import spearmanr

import zsda_tune
from benchmarks import results, runs
from benchmarks.accuracy import cells
from zsda.data.synthetic import synthetic_task
from zsda.stages.score import combined
from zsda_tune import sweep_file
from zsda_tune.home import Home
from zsda_tune.record import Record

PARTS = ["translated_accuracy", "random_accuracy", "source_accuracy", "feature_gap"]
SWEEP = "mnist-negative"
DIGITS = "digits negative to gray with font-letters"
DIGITS_GRID = {
    "cogan.generator_shared_layers": [4, 5, 6],
    "cogan.discriminator_shared_layers": [4, 5, 6],
    "cotraining.supplementary_ratio": [0.8, 4],
    "target_branch.lambda_con": [0.01, 1],
    "target_branch.lambda_task": [0.01, 1],
}
BACKBONES = ["vit_small_patch14_dinov2.lvd142m", "resnet18.a1_in1k"]


def all_methods():
    """Eight methods, each with a small last classifier at three learning rates."""
    methods = ["source_only", "randconv", "translate", "zdda", "zdda_dc", "ctcc", "shift_transfer", "cocogan"]
    trials = [(method, {"classifier.lr": lr}) for method in methods for lr in (3e-4, 1e-3, 4e-3)]
    names = [
        "mnist negative to gray with fashion-mnist",
        "mnist gray to color with fashion-mnist",
        "fashion-mnist gray to edge with mnist",
    ]
    return {name: (cells("paper")[name], {"classifier.width": 16, "classifier.steps": 300}, trials) for name in names}


def within_shift_transfer():
    """A grid at the sizes of `quickstart`, and random draws under three depths at those of `mnist-negative`."""
    grid = [dict(zip(DIGITS_GRID, values, strict=True)) for values in itertools.product(*DIGITS_GRID.values())]
    draw = random.Random(0)
    drawn = [
        {
            "cogan.generator_shared_layers": generator,
            "cogan.discriminator_shared_layers": discriminator,
            "cotraining.lambda_diff": draw.choice([0.05, 0.5, 1.0]),
            "cotraining.supplementary_ratio": draw.choice([0.8, 2.0, 4.0]),
            "target_branch.lambda_con": round(10 ** draw.uniform(-3, -1), 4),
            "target_branch.lambda_task": round(10 ** draw.uniform(-2, 0), 3),
        }
        for generator, discriminator in ((5, 5), (4, 6), (6, 4))
        for _ in range(8)
    ]
    fashion = "fashion-mnist gray to color with mnist"
    tasks = {
        DIGITS: (partial(synthetic_task, "digits", "font-letters", "negative", "gray"), "quickstart", grid),
        fashion: (cells("paper")[fashion], SWEEP, drawn),
    }
    return {
        name: (make, sweep_file.load(sizes).spec.params, [("shift_transfer", point) for point in points])
        for name, (make, sizes, points) in tasks.items()
    }


def photographs():
    methods = ["source_only", "translate", "shift_transfer", "zdda_dc"]
    trials = [(method, {"backbone.name": name}) for method, name in itertools.product(methods, BACKBONES)]
    return {name: (partial(make, 0), {}, trials) for name, make in cells("pacs").items()}


STUDIES = {"methods": all_methods, "shift_transfer": within_shift_transfer, "pacs": photographs}


def add(row, metrics, seconds):
    figures = {name: round(metrics[name], 4) for name in [*PARTS, "target_accuracy"]}
    results.add("selection", **row, **figures, seconds=json.dumps(seconds))


def measure(options):
    run = runs.Runner(options.store)
    for cell, (make, fixed, trials) in STUDIES[options.study]().items():
        for method, params in trials if re.search(options.cells, cell) else ():
            row = {"study": options.study, "cell": cell, "method": method, "params": json.dumps(params)}
            if not results.has("selection", **row):
                add(row, *run(make(options.data), method, 0, fixed | params, scored=True)[:2])
    if (
        options.study == "shift_transfer"
        and re.search(options.cells, SWEEP)
        and not results.has("selection", cell=SWEEP)
    ):
        zsda_tune.sweep(SWEEP, data=options.data, store=options.store)
        add_sweep(Record.read(Home.locate(), SWEEP))


def add_sweep(record):
    for trial in record.trials:
        row = {"study": "shift_transfer", "cell": SWEEP, "method": "shift_transfer", "params": json.dumps(trial.params)}
        add(row, trial.metrics, {name: round(use["seconds"], 2) for name, use in trial.runs[0]["stages"].items()})


def score(row):
    return combined({name: float(row[name]) for name in PARTS}, row["study"] == "pacs")


def table(study):
    found = defaultdict(list)
    for row in results.read("selection"):
        if row["study"] == study:
            found[row["cell"]].append((score(row), float(row["target_accuracy"])))
    figures = {}
    for cell, pairs in found.items():
        best, picked = max(accuracy for _, accuracy in pairs), max(pairs, key=lambda pair: pair[0])[1]
        figures[cell] = [len(pairs), best, best - picked, spearmanr(*zip(*pairs, strict=True)).statistic]
    figures["mean"] = list(map(statistics.fmean, zip(*figures.values(), strict=True)))
    rows = [[cell, *map(format, values, (".0f", ".1f", ".1f", ".2f"))] for cell, values in figures.items()]
    return results.markdown([["task", "trials", "best", "lost by picking on score", "Spearman"], *rows])


def main():
    parser = runs.parser(__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("--cells", default="", help="a regular expression for the tasks' names")
    options = parser.parse_args()
    measure(options)
    print(table(options.study))


if __name__ == "__main__":
    main()
