"""The baseline: a sweep's stages in one Tune trainable, with OptunaSearch, MLflow's callback and reused actors."""

import json
import os
import sys
from pathlib import Path

import optuna
import torch

from zsda import Context
from zsda.pipeline.isolation import isolated
from zsda_tune import hardware, ray_session, sweep_file
from zsda_tune.distributions import distribution
from zsda_tune.home import Home
from zsda_tune.plan import resolve
from zsda_tune.tracking.client import QUIET


def trainable(config, plan):
    """Results stay in memory, and a worker reads the data once."""
    data = vars(sys).setdefault("benchmark_data", {})  # the function is pickled by value, so it has no module
    with plan.loaded():
        (graph,), results, metrics = plan.graphs(config), {}, {}
        for name, node in graph.nodes.items():
            is_seeded = getattr(node.stage, "seeded", True)
            ctx = Context(name, graph.seed * is_seeded, torch.device("cpu"), plan.precision if is_seeded else "fp32")
            if (result := data.get(node.key)) is None:
                with isolated(ctx.stage_seed, 1, ctx.device):
                    result = node.stage.run(ctx, **{key: results[source] for key, source in node.inputs.items()})
            results[name] = data.setdefault(node.key, result) if node.is_data else result
            metrics |= {key: float(value) for key, value in result.get("metrics", {}).items()}
    return metrics


def main(path, folder):
    """Writes each trial's parameters and score to `results.json` in the folder."""
    sweep, home = sweep_file.load(path), Home.locate(folder)
    home.folder.mkdir(parents=True)
    os.environ.update(QUIET)
    with resolve(sweep, home.data, *hardware.settle(sweep)) as (plan, space), ray_session.session(None):
        del os.environ["TUNE_GLOBAL_CHECKPOINT_S"], os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"]  # Tune's defaults
        from ray import tune
        from ray.air.integrations.mlflow import MLflowLoggerCallback
        from ray.tune.search.optuna import OptunaSearch

        listed = list(space.grid()) if sweep.spec.sampler.name == "grid" else None
        sampler = None  # TPE
        if sweep.spec.sampler.name == "random":
            sampler = optuna.samplers.RandomSampler(0)
        dimensions = {name: distribution(dimension) for name, dimension in space.dimensions.items()}
        results = tune.Tuner(
            tune.with_parameters(trainable, plan=plan),
            tune_config=tune.TuneConfig(
                search_alg=OptunaSearch(dimensions, "score", "max", listed, sampler),
                num_samples=len(listed) if listed else sweep.spec.trials,
                max_concurrent_trials=ray_session.cores(),
                reuse_actors=True,
            ),
            run_config=tune.RunConfig(
                storage_path=str(home.folder),
                callbacks=[MLflowLoggerCallback(home.tracking_uri, experiment_name="stock")],
                verbose=0,
            ),
        ).fit()
    rows = [{"params": result.config, "score": result.metrics["score"]} for result in results]
    Path(folder, "results.json").write_text(json.dumps(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
