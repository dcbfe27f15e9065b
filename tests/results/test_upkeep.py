import csv
import io
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pyarrow.parquet
import pytest

import zsda as learning
import zsda_tune
from tests.helpers import ZSDA, mlflow_runs, noise
from zsda_tune.database import Database
from zsda_tune.tracking.client import connect
from zsda_tune.trial_table import ATTRIBUTE

OLD_HOMES = sorted(Path(__file__).with_name("homes").glob("format-*.tar.xz"))


def test_trials_in_every_format(project, zsda):
    project.search(project.toy(search={"finetune.mode": ["=1+1", "raise"]}, sampler="grid"))
    first, second = json.loads(zsda("trials", "study", "--format", "json")[1])
    assert (first["best"], first["error"], second["state"], second["metrics"]) == (True, None, "failed", {})
    assert next(csv.DictReader(io.StringIO(zsda("trials", "study", "--format", "csv")[1])))["finetune.mode"] == "'=1+1"
    written = subprocess.run([*ZSDA, "trials", "study", "--format", "parquet"], capture_output=True).stdout
    assert pyarrow.parquet.read_table(io.BytesIO(written)) == zsda_tune.trials("study")
    assert "it broke" in zsda("trials", "study")[1]
    listed = zsda("list")[1]
    assert all(text in listed for text in ("1 complete, 1 failed", "quickstart", "cotraining.lambda_w=0.01"))


def test_delete_asks_and_frees_the_name(project, zsda, monkeypatch):
    project.search(path := project.toy())
    zsda_tune.sweep(path)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    assert [zsda("delete", "study")[0] for _ in range(3)] == [1, 0, 2]
    assert connect(project.home).get_experiment_by_name("study") is None
    project.search(path, direction="minimize")
    zsda_tune.sweep(path, set={"direction": "minimize"})
    assert len(mlflow_runs(project.home)[2]) == 1


@pytest.mark.usefixtures("ray")
def test_prune_keeps_what_any_home_needs(project, zsda):
    shared = {"store": project.home.store}
    zsda_tune.sweep(
        project.toy(search={"finetune.mode": ["fine", "raise"], "pretrain.width": [2]}), home="other", **shared
    )
    zsda_tune.run(project.toy(params={"pretrain.width": 5}))
    for expected in (2, 0):
        assert zsda("store", "--prune")[0] == 0
        assert [len(list(Path(shared["store"], folder).iterdir())) for folder in ("entries", "blobs")] == [expected] * 2
        if expected:
            zsda_tune.delete("study", home="other", **shared)


def test_a_newer_study_is_refused_untouched(project, zsda):
    record = project.search(path := project.toy())
    storage = Database(project.home).storage
    storage.set_study_user_attr(storage.get_study_id_from_name("study"), ATTRIBUTE, record.meta | {"format": 99})
    before = project.home.optuna_file.read_bytes()
    for command in (["sweep", path], ["trials", "study"], ["delete", "study", "--yes"], ["store", "--prune"]):
        status, _, error = zsda(*command)
        assert status == 2 and "newer zsda" in error
    assert project.home.optuna_file.read_bytes() == before


@pytest.mark.parametrize("archive", OLD_HOMES, ids=lambda path: path.name)
def test_a_home_from_a_release_opens(project, archive):
    """Each archive has a home, one of its exports, and what that release gave for them. Never rewrite one."""
    with tarfile.open(archive) as packed:
        packed.extractall(filter="data")
    expected = json.loads(Path("expected.json").read_text())
    assert zsda_tune.trials("old")["score"].to_pylist() == expected["scores"]
    assert "classifier: computed" in zsda_tune.logs("old", 0)
    assert "Best: trial" in zsda_tune.report("old").read_text()
    client, parent, children = mlflow_runs(project.home, "old")
    assert len(children) == len(expected["scores"]) and client.list_artifacts(parent.info.run_id)
    for folder in ("export", zsda_tune.export("old", "again")):
        model = learning.load(folder)
        assert model.predict(noise(3, 16, 16, 3))["confidence"].to_pylist() == pytest.approx(
            expected["confidences"], abs=1e-4
        )
        shutil.rmtree(model.synthesize(2, "drawn"))
