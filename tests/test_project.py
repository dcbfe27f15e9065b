"""What is shipped: sweeps, the wheel, and the cluster's configuration."""

import re
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest
from ray.autoscaler._private.util import prepare_config, validate_config
from ruamel.yaml import YAML

from tests.helpers import DIGITS, ROOT
from zsda_tune import sweep_file
from zsda_tune.plan import resolve
from zsda_tune.shipped import shipped


@pytest.mark.parametrize("name", shipped())
def test_a_shipped_sweep_names_real_methods_and_parameters(name, tmp_path):
    assert sweep_file.load(name).spec.task_specs
    with resolve(sweep_file.load(name, {"task": DIGITS}), tmp_path, "fp32", {"cpu": 1, "gpu": 0}) as (_, space):
        assert space.size > 1


def test_the_wheel_has_every_file_that_is_read_at_run_time(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    assert (tmp_path / "zsda_tune/reporting/page.html").exists()
    script = "from zsda_tune.shipped import shipped; print(shipped()['quickstart'])"
    found = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True).stdout
    assert found.strip() == str(tmp_path / "zsda_tune/search_spaces/quickstart.yaml")


@pytest.mark.parametrize("module", ["ray", "optuna", "mlflow", "zsda_tune.api"])
def test_the_linter_keeps_the_search_stack_out_of_zsda(module):
    command = [sys.executable, "-m", "ruff", "check", "--stdin-filename", "zsda/stages/new.py"]
    assert (
        "TID251" in subprocess.run(command, cwd=ROOT, input=f"import {module}\n", capture_output=True, text=True).stdout
    )


def test_help_imports_no_heavy_library():
    script = "import sys, zsda_tune.cli; print({'torch', 'ray', 'mlflow', 'optuna', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_launcher_accepts_cluster_yaml():
    config = prepare_config(YAML(typ="safe").load(ROOT / "cluster.yaml"))
    validate_config(config)
    commands = " ".join(config["head_setup_commands"] + config["head_start_ray_commands"])
    assert "0.0.0.0" not in commands and "latest" not in commands
    assert f"ray:{version('ray')}-" in config["docker"]["image"]


def test_the_method_in_the_manual_runs(project):
    code, sweep = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/adding-a-method.md").read_text(), re.DOTALL)
    (project.folder / "my_method.py").write_text(code)
    (project.folder / "study.yaml").write_text(sweep)
    assert [trial.state for trial in project.search("study.yaml", trials=2).trials] == ["complete"] * 2
