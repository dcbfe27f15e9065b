"""Checks every method on a GPU, then times a step with one trial on it and with several. Needs only `zsda/`."""

import argparse
import importlib
import multiprocessing
import tempfile
from pathlib import Path

from benchmarks import step
from zsda import methods
from zsda.data.synthetic import synthetic_task
from zsda.pipeline.compute import Runtime
from zsda.pipeline.graph import build_graph
from zsda.pipeline.keys import Keys
from zsda.pipeline.presets import tuned
from zsda.pipeline.runner import metrics_of, run_graphs
from zsda.pipeline.store import Store
from zsda.training.hardware import default_precision


def check(device):
    task = synthetic_task("digits", "font-letters", "gray", "color", Path())
    runtime = Runtime(device, default_precision(device == "cuda"))
    with tempfile.TemporaryDirectory() as folder:
        for method in methods.names():
            built = importlib.import_module(f"zsda.methods.{method}").build()
            stages = tuned(built, "smoke", False, {}, Path())
            (outcomes,) = run_graphs([build_graph(stages, task, 0, runtime.precision, Keys())], Store(folder), runtime)
            print(f"{method} runs: score {metrics_of(outcomes)['score']:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--together", type=int, default=4, help="trials that share the GPU")
    options = parser.parse_args()
    check(options.device)
    print(step.compare(options.device))
    print(step.compare(options.device, width=64, batch_size=64))
    with multiprocessing.get_context("spawn").Pool(options.together) as pool:
        print(f"{options.together} together:", *pool.map(step.compare, [options.device] * options.together), sep="\n")


if __name__ == "__main__":
    main()
