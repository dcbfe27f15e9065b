"""Runs one method on one task, on one thread, with or without its score."""

import argparse
import dataclasses
import importlib
from pathlib import Path

from zsda.pipeline.compute import Runtime
from zsda.pipeline.graph import build_graph
from zsda.pipeline.keys import Keys
from zsda.pipeline.presets import tuned
from zsda.pipeline.runner import metrics_of, run_graphs
from zsda.pipeline.store import Store
from zsda.stages.assessment import JUDGES
from zsda.training.hardware import default_precision, describe


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--data", type=Path, required=True, help="the data folder")
    found.add_argument("--store", default="mlruns/store")
    return found


class Runner:
    def __init__(self, store):
        self.store, self.keys, self.precision = Store(store), Keys(), default_precision(gpu=False)

    def __call__(self, task, method, seed=0, params=None, scored=False):
        """The run's metrics, and what its stages cost, whether they were stored or not."""
        stages = importlib.import_module(f"zsda.methods.{method}").build(task.features)
        if task.features:
            stages["backbone"] = task.inputs["backbone"]
        stages = tuned(stages, "cpu", task.features, params or {}, Path.cwd())
        if task.features:
            task = dataclasses.replace(task, inputs={**task.inputs, "backbone": stages.pop("backbone")})
        stages = {name: s for name, s in stages.items() if scored or name not in JUDGES or name == "evaluate"}
        graph = build_graph(stages, task, seed, self.precision, self.keys)
        (outcomes,) = run_graphs([graph], self.store, Runtime(precision=self.precision))
        return metrics_of(outcomes), {name: round(outcomes[name].entry.seconds, 2) for name in stages}, describe()
