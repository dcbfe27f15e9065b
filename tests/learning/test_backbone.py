"""The photograph path, on an untrained backbone from a local file."""

import csv
import io
import shutil

import pytest
import safetensors.torch
import timm

import zsda_tune
from tests.helpers import FOLDERS, Project, write_folders
from zsda import methods

NAME = "test_resnet.r160_in1k"


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("photographs") / "project")
    write_folders(project.folder, side=72)
    safetensors.torch.save_file(timm.create_model(NAME).state_dict(), project.folder / "weights.safetensors")
    for domain, folder in (("old", "source"), ("new", "target_test")):
        shutil.copytree(project.folder / folder, project.folder / "set" / domain)
    return project


def write(project, task, **content):
    params = {"backbone.name": NAME, "backbone.weights": "weights.safetensors"}
    return project.write(preset="smoke", task=task, params=params, **content)


def dataset(**changes):
    return {"dataset": "set", "source": "old", "target": "new", "interest_classes": ["zero", "one"]} | changes


@pytest.mark.parametrize("method", sorted(set(methods.names()) - {"randconv", "zdda"}))
def test_methods_run_on_features(photographs, method):
    metrics = zsda_tune.run(write(photographs, dataset(), method=method), home=photographs.home.folder)
    assert {"score", "target_accuracy"} <= set(metrics)


def test_features_are_computed_once_whatever_the_split_pair_or_seed(photographs, zsda):
    zsda_tune.run(write(photographs, dataset()), home=photographs.home.folder)
    other = write(photographs, dataset(source="new", target="old", interest_classes=2, split_seed=5), seeds=[3])
    progress = zsda("run", other, "--home", photographs.home.folder)[2]
    assert "read old: reused" in progress and "read new: reused" in progress and "classifier: computed" in progress


def test_an_export_holds_its_backbone(photographs, zsda, tmp_path):
    (trial,) = photographs.search(write(photographs, FOLDERS)).trials
    zsda_tune.export("study", tmp_path, home=photographs.home.folder)
    rows = list(csv.DictReader(io.StringIO(zsda("predict", tmp_path, photographs.folder / "target_test")[1])))
    right = sum(f"/{row['label']}/" in row["path"] for row in rows)
    assert 100 * right / 36 == pytest.approx(trial.metrics["target_accuracy"])
    assert "draws no images" in zsda("synthesize", tmp_path, "--count=1", f"--out={tmp_path}/new")[2]
