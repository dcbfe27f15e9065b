"""Target accuracy of each method at its defaults. Rows already in results/accuracy.csv are skipped."""

import itertools
import re
import statistics
from collections import defaultdict
from functools import partial

from benchmarks import results, runs
from benchmarks.shifts import SHIFTS, shift_task
from zsda.data.image_tasks import dataset_task
from zsda.data.synthetic import synthetic_task

PAPER_SHIFTS = [("gray", "color"), ("gray", "edge"), ("color", "gray"), ("negative", "gray")]
PACS = ["art_painting", "cartoon", "photo", "sketch"]
WITHOUT_EQ_7 = "shift_transfer without Eq. 7"
REFERENCES = ["source_only", "randconv", "translate", "ceiling"]
METHODS = {
    "paper": [*REFERENCES, "shift_transfer", WITHOUT_EQ_7, "ctcc", "zdda", "zdda_dc", "cocogan"],
    "letters": ["translate"],
    "shifts": REFERENCES,
    "pacs": ["source_only", "translate", "ceiling", "shift_transfer", "ctcc", "zdda_dc", "cocogan"],
}


def pacs_task(source, target, draw, data):
    return dataset_task(data / "PACS", source, target, 4, draw)


def cells(suite):
    """Each cell's name, and what makes its task. On PACS the seed also draws the classes."""
    if suite == "shifts":
        return {name: partial(shift_task, name) for name in SHIFTS}
    if suite == "pacs":
        return {f"{a} to {b}": partial(pacs_task, a, b) for a, b in itertools.permutations(PACS, 2)}
    sets = ["mnist", "fashion-mnist"]
    pairs = itertools.permutations(sets) if suite == "paper" else [("nist-26", other) for other in sets]
    return {f"{a} {s} to {t} with {b}": partial(synthetic_task, a, b, s, t) for a, b in pairs for s, t in PAPER_SHIFTS}


def measure(options):
    run = runs.Runner(options.store)
    for seed, (cell, make) in itertools.product(options.seeds, cells(options.suite).items()):
        for method in options.methods or METHODS[options.suite]:
            row = {"suite": options.suite, "cell": cell, "method": method, "seed": seed}
            if re.search(options.cells, cell) and not results.has("accuracy", **row):
                task = make(seed, options.data) if options.suite == "pacs" else make(options.data)
                params = {"target_branch.steps": 0} if method == WITHOUT_EQ_7 else {}
                metrics, _, hardware = run(task, method.split()[0], seed, params)
                results.add("accuracy", **row, target_accuracy=round(metrics["target_accuracy"], 2), hardware=hardware)


def table(suite):
    found = defaultdict(list)
    for row in results.read("accuracy"):
        found[row["suite"], row["method"], row["cell"]].append(float(row["target_accuracy"]))
    lines = [["method", *cells(suite), "mean", "seeds"]]
    for method in METHODS[suite]:
        figures = [found[suite, method, cell] for cell in cells(suite)]
        means = [statistics.fmean(values) if values else None for values in figures]
        means.append(statistics.fmean(means) if all(figures) else None)
        seeds = "-".join(map(str, sorted({min(map(len, figures)), max(map(len, figures))})))
        lines.append([method, *("not run" if mean is None else f"{mean:.1f}" for mean in means), seeds])
    return results.markdown(lines)


def main():
    parser = runs.parser(__doc__)
    parser.add_argument("suite", choices=METHODS)
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--seeds", nargs="*", type=int, default=[0], help="with none, only prints the table")
    parser.add_argument("--cells", default="", help="a regular expression for the cells' names")
    options = parser.parse_args()
    measure(options)
    print(table(options.suite))


if __name__ == "__main__":
    main()
