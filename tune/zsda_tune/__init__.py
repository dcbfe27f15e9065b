"""Hyperparameter search over zsda's pipelines, on Ray Tune, Optuna and MLflow."""

from zsda_tune.api import delete, export, logs, report, run, sweep, trials

__all__ = ["delete", "export", "logs", "report", "run", "sweep", "trials"]
