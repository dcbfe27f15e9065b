import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from ray.job_submission import JobSubmissionClient

import zsda
from tests.cluster.conftest import DATABASE, HEAD, HOST, PASSWORD, bucket
from tests.helpers import FOLDERS, ZSDA, mlflow_runs, until, write_folders
from zsda_tune.home import Home

DASHBOARD = f"http://{HEAD}:8265"
SHARED = {"ZSDA_STORE": bucket("sweeps"), "ZSDA_STORAGE": DATABASE, "MLFLOW_TRACKING_URI": f"http://{HOST}:5000"}


@pytest.fixture(scope="module")
def workers(services, add_worker):
    return [add_worker(), add_worker()]


def command(*arguments, status=0, settings=SHARED):
    done = subprocess.run([*ZSDA, *map(str, arguments)], env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert PASSWORD not in done.stdout + done.stderr
    return done.stderr if status else done.stdout


def test_a_store_that_the_nodes_cannot_see_is_refused(project, workers):
    assert "set --store to s3://" in command("submit", project.toy(), "--address", DASHBOARD, status=2, settings={})


def test_a_users_module_and_file_reach_the_workers(project, workers):
    Path("number.txt").write_text("7")
    Path("mine.py").write_text(
        "from dataclasses import dataclass\nfrom pathlib import Path\n"
        "@dataclass(frozen=True)\nclass Read:\n    file: Path\n"
        "    def run(self, ctx): return {'metrics': {'score': int(self.file.read_text())}}\n"
        "def build(): return {'read': Read(Path('number.txt'))}\n"
    )
    command("submit", project.write("mine", method="mine:build", max_concurrent=1), "--address", DASHBOARD)
    assert json.loads(command("trials", "mine", "--format=json"))[0]["metrics"] == {"score": 7}


def test_a_sweep_outlives_a_node_and_equals_one_machines(project, workers, add_worker, monkeypatch):
    write_folders(project.folder)
    path = project.write(
        method="shift_transfer",
        preset="smoke",
        task=FOLDERS,
        params={"cogan.steps": 1500},
        search={"cotraining.lambda_diff": [0.1, 1], "target_branch.lambda_con": [0.01, 0.1]},
        sampler="grid",
        precision="fp32",
    )
    job, client = command("submit", path, "--address", DASHBOARD, "--detach").strip(), JobSubmissionClient(DASHBOARD)
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", SHARED["MLFLOW_TRACKING_URI"])
        remote = Home.locate()

    def cogan_is_training():
        try:
            return any("cogan/generator" in run.data.metrics for run in mlflow_runs(remote)[2])
        except (AttributeError, ValueError):  # no experiment or parent run yet
            return False

    until(cogan_is_training)
    before = {worker: worker.trial_seconds() for worker in workers}
    time.sleep(3)
    max(workers, key=lambda worker: worker.trial_seconds() - before[worker]).kill()
    assert "running in another process" in command("submit", path, "--address", DASHBOARD, status=2)
    assert {row["state"] for row in json.loads(command("trials", "study", "--format=json"))} == {"running"}
    add_worker()
    until(lambda: client.get_job_status(job).is_terminal(), 500)
    assert client.get_job_status(job) == "SUCCEEDED", client.get_job_logs(job)

    rows = json.loads(command("trials", "study", "--format=json"))
    project.search(path)
    assert {str(r["params"]): r["metrics"] for r in rows} == {str(r["params"]): r["metrics"] for r in project.rows()}
    runs = mlflow_runs(remote)[2]
    assert [run.info.status for run in runs] == ["FINISHED"] * 4
    command("export", "study", "--out", "out/best")
    command("report", "study", "--out", "out/report")
    assert len(zsda.load("out/best").predict("target_test")) == 36
    seen = [client.get_job_logs(job), str(client.get_job_info(job)), str(runs), command("logs", "study", "--trial=0")]
    assert not any(PASSWORD in text for text in seen)
    assert not any(PASSWORD.encode() in file.read_bytes() for file in Path("out").rglob("*.*"))
