"""Opening MLflow, and finding a study's experiment in it."""

import logging
import os
import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING

import filelock

from zsda_tune.home import Home

if TYPE_CHECKING:
    from mlflow import MlflowClient

STUDY_TAG = "zsda.study_id"
VIEW = "trials"
_ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}
QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # The mirror retries by itself, and must not hold up the end of a sweep for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


def connect(home: Home) -> "MlflowClient":
    for name, value in QUIET.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient

    for logger in ("mlflow", "alembic", "urllib3"):
        logging.getLogger(logger).setLevel(logging.ERROR)
    if home.tracking:
        return MlflowClient(home.tracking, home.tracking)
    with filelock.FileLock(home.folder / "locks" / "mlflow.lock"):  # two processes must not both lay out the tables
        client = MlflowClient(home.tracking_uri, home.tracking_uri)
        _repair_moved(home)
    return client


def artifact_root(home: Home) -> str:
    return (home.folder / "artifacts").as_uri()


def _repair_moved(home: Home) -> None:
    """MLflow stores absolute artifact paths, which go stale when the home is moved or copied."""
    new = artifact_root(home)
    with closing(sqlite3.connect(home.mlflow_file, timeout=60)) as database, database:
        ours = "SELECT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
        roots = {location.rpartition("/")[0] for (location,) in database.execute(ours, [STUDY_TAG])}
        for old in roots - {new}:
            for table, column in _ARTIFACT_COLUMNS.items():
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column}, 1, length(:old) + 1) = :old || '/'",
                    {"old": old, "new": new},
                )


def find_experiment(client: "MlflowClient", study_id: str) -> str | None:
    """The study's experiment. One that was deleted in the UI comes back, since the record still has it."""
    from mlflow.entities import ViewType

    for experiment in client.search_experiments(ViewType.ALL, filter_string=f"tags.`{STUDY_TAG}` = '{study_id}'"):
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id
    return None


def ensure_experiment(client: "MlflowClient", home: Home, name: str, study_id: str) -> str:
    if found := find_experiment(client, study_id):
        return found
    if client.get_experiment_by_name(name):  # someone else's, on a shared server
        name = f"{name} ({study_id[:8]})"
    is_server = (home.tracking or "").startswith(("http", "databricks"))
    tags = {STUDY_TAG: study_id, "mlflow.experimentKind": "custom_model_development"}
    return client.create_experiment(name, None if is_server else f"{artifact_root(home)}/{study_id}", tags)


def delete_experiment(client: "MlflowClient", name: str, study_id: str) -> None:
    if experiment := find_experiment(client, study_id):
        client.rename_experiment(experiment, f"{name} (deleted {study_id[:8]})")  # or it would block the name
        client.delete_experiment(experiment)


def runs_page(experiment: str) -> str:
    """Unless the link says otherwise, the UI opens on its GenAI view, with the trials folded away."""
    return f"/#/experiments/{experiment}/runs?workflowType=machine_learning&viewStateShareKey={VIEW}"
