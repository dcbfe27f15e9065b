"""The study as other programs see it."""

from datetime import datetime

import optuna
import pytest

from tests.helpers import mlflow_runs
from zsda_tune.tracking.ui import study_page

SEARCH = {
    "finetune.mode": ["fine", "raise"],
    "finetune.x": {"low": 0, "high": 1},
    "pretrain.width": {"low": 1, "high": 9},
}


@pytest.mark.parametrize("is_widened", [False, True])
def test_optuna_reads_the_trials_as_its_own(project, is_widened):
    record = project.search(project.toy(search=SEARCH, sampler="random", trials=8))
    if is_widened:
        record = project.search(project.toy(search=SEARCH | {"finetune.x": {"low": 0, "high": 2}}, trials=9))
    study = optuna.load_study(study_name=None, storage=f"sqlite:///{project.home.optuna_file}")
    assert {trial.state.name for trial in study.trials} == {"COMPLETE", "FAIL"}
    assert study.best_trial.number == record.ranked()[0].number
    for theirs, ours in zip(study.trials, record.trials, strict=True):
        assert (theirs.number, theirs.params, theirs.value) == (ours.number, ours.params, ours.metrics.get("score"))
        assert theirs.datetime_complete == datetime.fromtimestamp(ours.ended)


def test_a_study_with_an_interrupted_trial_is_copied_to_mlflow(project):
    with project.searching(project.toy(search={"finetune.x": [1, 2, 3]}, sampler="grid")) as search:
        for trial in [search.next() for _ in range(3)][1:]:
            project.run(search, trial)
    study_page(project.home, "study")
    assert [run.info.status for run in mlflow_runs(project.home)[2]] == ["KILLED", "FINISHED", "FINISHED"]
