"""Hands a checked sweep to a cluster as a Ray job."""

import asyncio
import logging
import sys
import tempfile
import uuid
from pathlib import Path

from ray import cloudpickle
from ray.job_submission import JobStatus, JobSubmissionClient

from zsda.errors import InputError
from zsda.pipeline.disk import Disk
from zsda_tune import ray_session
from zsda_tune.cluster import job
from zsda_tune.cluster.shipping import ship
from zsda_tune.database import Database
from zsda_tune.driver import checked
from zsda_tune.home import Home, redact
from zsda_tune.record import Record
from zsda_tune.spec import Sweep


def submit(sweep: Sweep, home: Home, address: str, retry_failed: bool) -> tuple[JobSubmissionClient, str]:
    """Gives the client and the job's id. The job needs nothing more from this machine."""
    if not address.startswith(("http://", "https://")):
        raise InputError(f"--address {address}: give the dashboard's URL, such as http://127.0.0.1:8265")
    database = Database(home)
    with checked(sweep, home, Record.find(database, sweep.spec.name), True) as (plan, space, edition):
        client = _connect(address)
        with database.exclusive(sweep.spec.name):
            record = Record.find(database, sweep.spec.name)
            record.revise(edition, [])  # so that the job can tell whether it sees this database
        ship(plan, space, Disk(home.store), record.meta["id"])
        # The job's folder is code that the cluster runs anyway. Its arguments and environment would
        # show on the dashboard, and the home's URLs may hold passwords.
        order = cloudpickle.dumps((plan, space, edition, home, record.meta["id"], retry_failed))
    with tempfile.TemporaryDirectory(prefix="zsda-") as folder:
        Path(folder, job.ORDER).write_bytes(order)
        name = client.submit_job(
            entrypoint=f"python -m {job.__name__}",
            submission_id=f"zsda-{uuid.uuid4().hex[:12]}",
            runtime_env=ray_session.shipped_code() | {"working_dir": folder, "env_vars": {"PYTHONUNBUFFERED": "1"}},
            metadata={"study": sweep.spec.name},
        )
    return client, name


def _connect(address: str) -> JobSubmissionClient:
    logging.getLogger("ray.dashboard.modules.dashboard_sdk").setLevel(logging.WARNING)
    try:
        return JobSubmissionClient(address)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(redact(f"cannot reach Ray's dashboard at {address}: {error}")) from None


def follow(client: JobSubmissionClient, name: str) -> int:
    """Streams the job's output until it ends, and gives its exit status."""

    async def stream() -> None:
        async for text in client.tail_job_logs(name):
            print(text, end="", file=sys.stderr, flush=True)

    asyncio.run(stream())
    info = client.get_job_info(name)
    if not info.status.is_terminal():
        raise ConnectionError(f"lost the output of the job {name}, which goes on")
    return 0 if info.status == JobStatus.SUCCEEDED else 2 if info.driver_exit_code == 2 else 1
