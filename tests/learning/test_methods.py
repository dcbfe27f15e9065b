import math
from dataclasses import replace

import pytest

import zsda_tune
from tests.helpers import DIGITS, FOLDERS, write_folders
from zsda import methods
from zsda.pipeline.runner import metrics_of, run_graphs
from zsda.pipeline.store import Store
from zsda_tune import single, sweep_file
from zsda_tune.home import Home
from zsda_tune.plan import resolve


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home.locate(tmp_path_factory.mktemp("home"))


def stages(home, method, task=DIGITS, **params):
    sweep = sweep_file.load({"method": method, "preset": "smoke", "task": task, "params": params})
    (run,) = single.run_once(sweep, home)
    return run["stages"]


@pytest.mark.parametrize("method", methods.names())
def test_every_method_scores_and_repeats_itself(method, tmp_path):
    sweep = {"method": method, "preset": "smoke", "task": DIGITS | {"target": "color"}}
    first, second = (zsda_tune.run(sweep, home=tmp_path / name) for name in "ab")
    assert first == second
    assert all(map(math.isfinite, first.values()))
    assert 0 <= first["target_accuracy"] <= 100 and 0 <= first["score"] <= 100


@pytest.mark.parametrize("method", methods.names())
def test_the_score_does_not_depend_on_the_target_test_images(method, tmp_path):
    """Each run has an empty store, so nothing is equal merely because it was reused."""
    sweep = sweep_file.load({"method": method, "preset": "smoke", "task": DIGITS})
    results = []
    with resolve(sweep, tmp_path, "fp32", {"cpu": 1, "gpu": 0}) as (plan, _):
        (task,) = plan.tasks
        inputs = dict(task.inputs)
        test = inputs.pop("target_test")
        for tested in ({"target_test": test}, {"target_test": replace(test, domain="edge")}, {}):
            plan.tasks = [replace(task, inputs=inputs | tested)]
            (outcomes,) = run_graphs(plan.graphs({}), Store(str(tmp_path / str(len(results)))), plan.runtime)
            results.append(metrics_of(outcomes))
    assert len({result["score"] for result in results}) == 1
    assert ["target_accuracy" in result for result in results] == [True, True, False]


@pytest.mark.parametrize(
    ("method", "parameter", "value"),
    [
        ("shift_transfer", "cogan.generator_shared_layers", 4),
        ("shift_transfer", "cogan.discriminator_shared_layers", 6),
        ("shift_transfer", "source_gan.anchored", False),
        ("shift_transfer", "cotraining.lambda_w", 1),
        ("shift_transfer", "cotraining.lambda_acc", 0.1),
        ("shift_transfer", "cotraining.lambda_con", 0.1),
        ("shift_transfer", "cotraining.lambda_diff", 0.1),
        ("shift_transfer", "cotraining.supplementary_ratio", 0.8),
        ("shift_transfer", "cotraining.supplementary_ratio", 4),
        ("shift_transfer", "target_branch.lambda_con", 0.1),
        ("shift_transfer", "target_branch.lambda_task", 0.1),
        ("shift_transfer", "target_branch.lambda_correspondence", 1),
        ("shift_transfer", "target_branch.optimizer", "sgd"),
        ("shift_transfer", "target_branch.tune_discriminator", True),
        ("cocogan", "cogan.lambda_align", 1),
        ("cocogan", "cogan.lambda_correspondence", 1),
        ("zdda", "classifier.lambda_align", 1),
        ("zdda_dc", "classifier.lambda_align", 0.1),
        ("translate", "translator.lambda_cycle", 1),
        ("translate", "translator.lambda_nuisance", 3),
    ],
)
def test_a_parameter_changes_the_model(home, method, parameter, value):
    assert (
        stages(home, method, **{parameter: value})["classifier"]["digest"]
        != stages(home, method)["classifier"]["digest"]
    )


def test_another_task_of_interest_reuses_cogan(home, project):
    write_folders(project.folder)
    stages(home, "shift_transfer", FOLDERS)
    other = stages(home, "shift_transfer", FOLDERS | {"source": "target_test", "target_test": None})
    assert (other["cogan"]["reused"], other["source_gan"]["reused"]) == (True, False)


def test_translate_leaves_equal_domains_alone(home):
    task = DIGITS | {"target": "gray"}
    assert (
        stages(home, "translate", task)["classifier"]["digest"]
        == stages(home, "source_only", task)["classifier"]["digest"]
    )


def test_translate_beats_source_only(tmp_path):
    sizes = {"classifier.steps": 150, "classifier.batch_size": 64}
    sweep = {"preset": "smoke", "task": DIGITS, "params": sizes}
    ours, plain = (zsda_tune.run(sweep | {"method": m}, home=tmp_path) for m in ("translate", "source_only"))
    assert ours["target_accuracy"] > plain["target_accuracy"] + 30


def test_zdda_says_that_it_needs_pairs(project, zsda):
    write_folders(project.folder)
    status, _, error = zsda("run", project.write(method="zdda", task=FOLDERS))
    assert status == 2 and "needs paired irrelevant images" in error
