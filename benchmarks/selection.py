"""Target accuracy lost by picking on `score` instead of the best trial. Rows in results/selection.csv are skipped."""

import itertools
import json
import random
import re
import statistics
from collections import defaultdict

from scipy.stats import spearmanr

from benchmarks import results, runs
from benchmarks.accuracy import cells

TASKS = [
    "mnist negative to gray with fashion-mnist",
    "mnist gray to edge with fashion-mnist",
    "fashion-mnist gray to color with mnist",
]
SMALL = {"cogan.width": 16, "cogan.steps": 1000, "source_gan.steps": 800, "source_classifier.width": 16}
SHORT = {"classifier.width": 16, "classifier.steps": 300}
BACKBONES = ["vit_small_patch14_dinov2.lvd142m", "resnet18.a1_in1k"]


def all_methods():
    """Eight methods, each at three learning rates, with small networks."""
    methods = ["source_only", "randconv", "translate", "zdda", "zdda_dc", "ctcc", "shift_transfer", "cocogan"]
    return [(m, SMALL | SHORT | {"classifier.lr": lr}) for m in methods for lr in (3e-4, 1e-3, 4e-3)]


def within_shift_transfer():
    """Four pairs of depths, each with six random draws of the weights and the count."""
    draw = random.Random(0)
    return [
        (
            "shift_transfer",
            SMALL
            | SHORT
            | {
                "cogan.generator_shared_layers": generator,
                "cogan.discriminator_shared_layers": discriminator,
                "cotraining.lambda_diff": draw.choice([0.05, 0.5, 1.0]),
                "cotraining.supplementary_ratio": draw.choice([0.8, 2.0, 4.0]),
                "target_branch.lambda_con": round(10 ** draw.uniform(-3, -1), 4),
                "target_branch.lambda_task": round(10 ** draw.uniform(-2, 0), 3),
            },
        )
        for generator, discriminator in ((5, 5), (4, 5), (6, 5), (5, 6))
        for _ in range(6)
    ]


def photographs():
    methods = ["source_only", "translate", "shift_transfer", "zdda_dc"]
    return [(method, {"backbone.name": name}) for method, name in itertools.product(methods, BACKBONES)]


STUDIES = {"methods": all_methods, "shift_transfer": within_shift_transfer, "pacs": photographs}


def measure(options):
    run = runs.Runner(options.store)
    tasks = cells("pacs") if options.study == "pacs" else {name: cells("paper")[name] for name in TASKS}
    for cell, make in tasks.items():
        for method, params in STUDIES[options.study]() if re.search(options.cells, cell) else ():
            row = {"study": options.study, "cell": cell, "method": method}
            row["params"] = json.dumps({k: v for k, v in params.items() if k not in SMALL | SHORT})
            if not results.has("selection", **row):
                task = make(0, options.data) if options.study == "pacs" else make(options.data)
                results.add("selection", **row, **run(task, method, 0, params, scored=True)[0])


def table(study):
    found = defaultdict(list)
    for row in results.read("selection"):
        if row["study"] == study:
            found[row["cell"]].append((float(row["score"]), float(row["target_accuracy"])))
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
