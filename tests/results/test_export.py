import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import zsda as learning
import zsda_tune
from tests.helpers import DIGITS, FOLDERS, Project, write_folders
from zsda.errors import InputError
from zsda.pipeline.serialize import decode
from zsda_tune.tracking.client import connect


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("export") / "project")
    write_folders(project.folder, side=27, per_class=20)
    params = {"classifier.steps": 80, "classifier.full_shift": 0}
    project.search(project.write(preset="smoke", task=FOLDERS, params=params))
    zsda_tune.export("study", project.folder / "best", register="parts", home=project.home.folder)
    return project


def test_the_configuration_repeats_the_trial_in_an_empty_home(exported, project, zsda):
    assert json.loads(zsda("run", exported.folder / "best/config.yaml", "--json")[1]) == exported.rows()[0]["metrics"]


def test_every_way_of_predicting_agrees_with_the_trial(exported, project, zsda, monkeypatch):
    shutil.copytree(exported.folder / "best", "copy")
    rows = list(csv.DictReader(io.StringIO(zsda("predict", "copy", exported.folder / "target_test")[1])))
    paths, labels = [row["path"] for row in rows], [row["label"] for row in rows]
    right = sum(Path(path).parent.name == label for path, label in zip(paths, labels, strict=True))
    assert 100 * right / 60 == pytest.approx(exported.rows()[0]["metrics"]["target_accuracy"])
    assert len(set(labels)) == 3 and not project.home.folder.exists()

    pixels = np.stack([Image.open(path).convert("RGB") for path in paths])
    assert learning.load("copy").predict(pixels)["label"].to_pylist() == labels
    (probabilities,) = onnxruntime.InferenceSession("copy/model.onnx").run(None, {"images": pixels})
    classes = Path("copy/classes.txt").read_text().splitlines()
    assert [classes[number] for number in probabilities.argmax(1)] == labels
    assert probabilities.max(1) == pytest.approx([float(row["confidence"]) for row in rows], abs=0.01)

    connect(exported.home)
    import mlflow

    monkeypatch.setenv("MLFLOW_TRACKING_URI", exported.home.tracking_uri)
    assert list(mlflow.pyfunc.load_model("models:/parts/1").predict(paths)["label"]) == labels


def test_synthesize(exported, project, zsda):
    command = ["synthesize", exported.folder / "best", "--count", 30, "--out", "drawn"]
    assert zsda(*command)[0] == 0
    drawn = list(Path("drawn").glob("*/*.png"))
    assert len(drawn) == 30 and {path.parent.name for path in drawn} == {"zero", "one", "twö"}
    assert "already holds something" in zsda(*command)[2]


@pytest.mark.parametrize(("target", "painter"), [("negative", "camera"), ("edge", "translator")])
def test_synthesize_draws_with_the_camera_only_where_it_fits(project, target, painter):
    task = DIGITS | {"source": "gray", "target": target}
    params = {"camera.steps": 40, "camera.batch_size": 64, "camera.lr": 0.005, "shift_probe.steps": 30}
    project.search(project.write(preset="smoke", task=task, params=params))
    zsda_tune.export("study", "out")
    assert {"camera", "translator"} & set(decode(Path("out/synthesizer.safetensors").read_bytes())) == {painter}
    drawn = [np.asarray(Image.open(path)) for path in learning.load("out").synthesize(20, "drawn").glob("*/*.png")]
    assert len(drawn) == 20 and (painter != "camera" or np.median(drawn) > 200)


def test_a_damaged_or_newer_export_is_named(exported, project):
    shutil.copytree(exported.folder / "best", "copy")
    Path("copy/model.safetensors").write_text("cut short")
    with pytest.raises(InputError, match=r"model\.safetensors is missing or damaged"):
        learning.load("copy")
    Path("copy/model.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer zsda"):
        learning.load("copy")


def test_one_model_for_each_task(project, zsda):
    tasks = [DIGITS | {"name": "a/b"}, DIGITS | {"name": "edges", "target": "edge"}]
    project.search(project.write(method="shift_transfer", preset="smoke", tasks=tasks, seeds=[0, 1]))
    zsda_tune.export("study", "out")
    assert "holds 2 models" in zsda("predict", "out", ".")[2]
    best = max(project.rows()[0]["runs"][2:], key=lambda run: run["metrics"]["score"])
    assert f"from seed {best['seed']}" in Path("out/edges/MODEL_CARD.md").read_text()
    assert len(list(learning.load("out/a-b").synthesize(5, "drawn").glob("*/*.png"))) == 5


def test_top_trials_of_a_users_pipeline_run_without_its_folder(project):
    project.search(project.toy(search={"finetune.x": [1, 3, 2]}, sampler="grid"))
    Path("toy.py").unlink()
    zsda_tune.export("study", "out", top=2)
    assert [zsda_tune.run(f"out/rank-{rank}/config.yaml", home="empty")["score"] for rank in (1, 2)] == [4, 3]


@pytest.mark.parametrize("name", ["notes.txt", "config.yaml"])
def test_an_export_replaces_only_an_untouched_export(project, zsda, name):
    project.search(project.toy())
    assert [zsda("export", "study", "--out", "out")[0] for _ in range(2)] == [0, 0]
    Path("out", name).write_text("mine")
    status, _, error = zsda("export", "study", "--out", "out")
    assert status == 2 and name in error and Path("out", name).read_text() == "mine"
