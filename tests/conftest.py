import os
import sys

import pytest
from hypothesis import settings

from tests.helpers import Project
from zsda_tune import cli, ray_session

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    for name in ("ZSDA_HOME", "ZSDA_STORE", "ZSDA_STORAGE", "MLFLOW_TRACKING_URI"):
        os.environ.pop(name, None)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["ZSDA_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A user's folder, with a space and an accent in its name, as the working directory."""
    made = Project(tmp_path / "my études")
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture(scope="module")
def ray():
    """One Ray for a module's sweeps, which would each start their own."""
    with ray_session.session(None):
        yield


@pytest.fixture
def zsda(monkeypatch, capsys):
    """Runs the command in this process, and gives its status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["zsda", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return (ended.value.code, *capsys.readouterr())

    return run
