import errno
import json
import shutil
from pathlib import Path

import pytest

import zsda_tune
from tests.helpers import FOLDERS, mlflow_runs, write_folders
from zsda.errors import InputError
from zsda_tune.database import Database
from zsda_tune.tracking import mirror, runs

pytestmark = pytest.mark.usefixtures("ray")


def test_each_stage_runs_once_across_trials_and_studies(project, zsda):
    search = {"pretrain.width": [1, 2], "finetune.x": [0, 1, 2]}
    path = project.toy(params={"pretrain.seconds": 0.5}, search=search, sampler="grid", seeds=[0, 2])
    status, output, _ = zsda("sweep", path)
    assert status == 0 and "score 4.1" in output and "Reuse saved 4 s" in output
    assert zsda_tune.sweep(path, set={"name": "second", "max_concurrent": 1}).states == {"complete": 6}
    assert set(project.executions().values()) == {1} and len(project.executions()) == 4 + 12

    client, parent, children = mlflow_runs(project.home)
    rows = json.loads(zsda("trials", "study", "--format", "json")[1])
    assert [run.data.metrics["score"] for run in children] == [row["metrics"]["score"] for row in rows]
    assert ["zsda.best" in run.data.tags for run in children] == [row["best"] for row in rows]
    assert {run.info.status for run in (parent, *children)} == {"FINISHED"}
    assert {file.path for file in client.list_artifacts(parent.info.run_id)} == {"sweep.yaml", "report.html"}
    reused = mlflow_runs(project.home, "second")[2][0]
    assert reused.data.tags["zsda.reused"] == "pretrain, finetune"
    assert len(client.get_metric_history(reused.info.run_id, "finetune/progress")) == 10

    moved = shutil.move(project.home.folder, project.folder / "moved")
    client, parent, _ = mlflow_runs(type(project.home).locate(moved))
    assert len(client.list_artifacts(parent.info.run_id)) == 2


def test_nothing_leaks_into_the_next_trial_on_one_worker(project):
    path = project.toy(params={"finetune.mode": "litter"}, search={"finetune.x": [1, 2, 3]}, max_concurrent=1)
    zsda_tune.sweep(path)
    (score,) = set(zsda_tune.trials("study")["score"].to_pylist())
    assert 4 < score < 5


def test_a_bad_trial_fails_alone(project, zsda):
    reasons = {
        "fine": None,
        "raise": "RuntimeError: it broke (in stage finetune)",
        "nan": "the objective score is NaN",
        "inf": "the objective score is infinite",
        "silent": "no stage reported the objective score",
        "hang": "it passed trial_timeout (3 s)",
        "die": "its worker died 3 times",
        "die once": None,
    }
    path = project.toy(search={"finetune.mode": list(reasons)}, sampler="grid", trial_timeout=3)
    (project.folder / "toy.py").write_text(Path("toy.py").read_text().replace('}.died"', '}.{self.mode}"'))
    assert zsda("sweep", path)[0] == 0
    for row, run in zip(project.rows(), mlflow_runs(project.home)[2], strict=True):
        reason = reasons[row["params"]["finetune.mode"]]
        assert (row["state"], run.info.status) == (("failed", "FAILED") if reason else ("complete", "FINISHED"))
        assert not reason or (reason in row["error"] and reason in run.data.tags["zsda.reason"] and not row["best"])
    log = zsda("logs", "study", "--trial", 1)[1]
    assert "tuning 0.0" in log and 'raise RuntimeError("it broke")' in log
    status, _, error = zsda("run", "--study", "study", "--trial", 1)
    assert status == 1 and "it broke" in error


def test_failed_trials_can_be_retried(project, zsda):
    path = project.toy(params={"finetune.mode": "flaky"}, search={"finetune.x": [1, 2]}, max_concurrent=1)
    status, _, error = zsda("sweep", path)
    assert status == 1 and "no trial completed: RuntimeError: it broke" in error
    Path(f"{project.journal}.fixed").touch()
    assert zsda("sweep", path, "--retry-failed")[0] == 0
    assert [run.info.status for run in mlflow_runs(project.home)[2]] == ["FINISHED"] * 2


def test_a_pruned_trial_stores_no_half_result(project):
    pruner = {"name": "threshold", "lower": 0, "curve": "finetune.progress"}
    path = project.toy(
        params={"finetune.seconds": 3}, search={"finetune.x": [-50, 1]}, sampler="grid", pruner=pruner, max_concurrent=1
    )
    zsda_tune.sweep(path)
    assert [row["state"] for row in project.rows()] == ["pruned", "complete"]
    assert list(project.executions("finetune")) == ["finetune 1 1.0 fine 0"]
    assert len(list(Path("mlruns/store/entries").iterdir())) == 2


def test_timeout_bounds_the_sweep(project):
    summary = zsda_tune.sweep(project.toy(params={"finetune.mode": "hang"}, timeout=2))
    assert summary.unfinished == 1 and project.rows() == []


def test_a_second_driver_is_refused(project):
    with Database(project.home).exclusive("study"), pytest.raises(InputError, match="running in another process"):
        zsda_tune.sweep(project.toy())


def test_a_full_disk_stops_the_sweep_and_costs_no_trial(project, zsda):
    full = f"raise OSError({errno.ENOSPC}, 'No space left on device')"
    Path("toy.py").write_text(Path("toy.py").read_text().replace('raise RuntimeError("it broke")', full))
    path = project.toy(search={"finetune.mode": ["fine", "flaky"]}, sampler="grid", max_concurrent=1)
    status, _, error = zsda("sweep", path)
    assert status == 1 and "No space left on device" in error and "Traceback" not in error
    Path(f"{project.journal}.fixed").touch()
    assert zsda_tune.sweep(path).states == {"complete": 2}


def test_a_broken_image_is_bad_input(project, zsda):
    write_folders(project.folder)
    Path("irrelevant_source/007.png").write_text("broken")
    status, _, error = zsda("sweep", project.write(preset="smoke", task=FOLDERS))
    assert status == 2 and "007.png: cannot be read" in error and project.rows() == []


def test_mlflow_catches_up(project, monkeypatch, capsys):
    def down(home):
        raise ConnectionError("the server is down")

    path = project.toy(search={"finetune.x": [1, 2]}, max_concurrent=1)
    with monkeypatch.context() as outage:
        outage.setattr(runs, "connect", down)
        outage.setattr(mirror, "RETRY_SECONDS", 0.5)
        assert zsda_tune.sweep(path).states == {"complete": 2}
    assert "MLflow is behind" in capsys.readouterr().err
    zsda_tune.sweep(path)
    assert [run.info.status for run in mlflow_runs(project.home)[2]] == ["FINISHED"] * 2
