"""An exported model in MLflow's registry."""

import re
import tempfile
from importlib.metadata import version
from pathlib import Path

import zsda
from zsda.deploy import pyfunc
from zsda.errors import InputError
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.tracking.client import connect, ensure_experiment
from zsda_tune.trial import Trial

# zsda is on no index, so the model carries its code, and requires what that imports.
_REQUIRED = ("numpy", "pandas", "pillow", "pyarrow", "safetensors", "timm", "torch", "tqdm")


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,150}", name):
        raise InputError(f"--register {name}: a model's name has letters, digits, spaces, `.`, `-` and `_`")


def register_model(home: Home, record: Record, trial: Trial, folder: Path, name: str) -> str:
    """Adds a version, and gives its URI. The files go to an experiment of their own, and outlive the study."""
    client = connect(home)
    import mlflow

    tags = {"zsda.study": record.name, "zsda.exported_trial": str(trial.number)}
    with tempfile.TemporaryDirectory() as scratch:
        saved = str(Path(scratch, "model"))
        mlflow.pyfunc.save_model(
            saved,
            loader_module=pyfunc.__name__,
            data_path=str(folder.absolute()),
            code_paths=[str(Path(zsda.__file__).parent)],
            pip_requirements=[f"{package}=={version(package).partition('+')[0]}" for package in _REQUIRED],
        )
        holder = client.create_run(ensure_experiment(client, home, "zsda models", "models"), None, tags, name).info
        client.log_artifacts(holder.run_id, saved, "model")
        client.set_terminated(holder.run_id)
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name)
    added = client.create_model_version(name, f"{holder.artifact_uri}/model", holder.run_id, tags)
    return f"models:/{name}/{added.version}"
