"""Serves the MLflow UI on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from zsda.errors import InputError
from zsda_tune.database import Database
from zsda_tune.home import Home, redact
from zsda_tune.record import Record
from zsda_tune.tracking.client import QUIET, artifact_root, connect, find_experiment, runs_page
from zsda_tune.tracking.mirror import Mirror

HOST = "127.0.0.1"
DEFAULT_PORT = 5000
START_SECONDS = 180


def _free_port(wanted: int | None) -> int:
    for port in [wanted] if wanted is not None else [DEFAULT_PORT, 0]:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise InputError(f"port {wanted} cannot be used; choose another with --port")


def study_page(home: Home, study: str | None) -> str:
    """The runs table of the study, by default the newest."""
    database = Database(home)
    studies = database.studies()
    if not (study or studies):
        raise InputError(f"no studies in {home.folder} yet; run a sweep first, or give --home")
    record = Record.read(home, study or max(studies, key=lambda name: studies[name][-1]._study_id))
    client = connect(home)
    with database.lock(record.name) as is_idle:
        if is_idle and not find_experiment(client, record.meta["id"]):  # it ran on a cluster, or MLflow was down
            with Mirror(home, Record.find(database, record.name)).closing("FINISHED"):  # interrupted trials too
                print("Copying the study to MLflow.", file=sys.stderr)
    experiment = find_experiment(client, record.meta["id"])
    return runs_page(experiment) if experiment else "/"


@contextmanager
def serve(home: Home, study: str | None, port: int | None) -> Iterator[tuple[str, subprocess.Popen[bytes] | None]]:
    """The link, once it answers, and the server if one had to be started."""
    page = study_page(home, study)
    if home.tracking and home.tracking.startswith("http"):
        yield redact(home.tracking.rstrip("/")) + page, None
        return
    port = _free_port(port)
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port), "--workers", "1"]
    command += ["--no-serve-artifacts", "--default-artifact-root", artifact_root(home)]
    settings = {"MLFLOW_BACKEND_STORE_URI": home.tracking_uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            command, env=QUIET | os.environ | settings, stdout=log, stderr=log, start_new_session=True
        )
        try:
            if not _answers(f"http://{HOST}:{port}/health", server):
                log.seek(0)
                raise RuntimeError(redact(f"MLflow's server did not start:\n{log.read().decode()[-2000:]}"))
            yield f"http://{HOST}:{port}{page}", server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)  # MLflow's launcher does not pass signals on
            server.wait()


def _answers(url: str, server: subprocess.Popen[bytes]) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(url, timeout=5):
            return True
        time.sleep(0.2)
    return False
