"""Runs a sweep from start to end."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from zsda.errors import InputError
from zsda.pipeline.store import Store
from zsda_tune import hardware, interrupts, ray_session
from zsda_tune.costs import Costs
from zsda_tune.database import Database
from zsda_tune.edition import check_compatible, edition_of
from zsda_tune.home import Home
from zsda_tune.plan import Plan, resolve
from zsda_tune.progress import Progress
from zsda_tune.record import Edition, Record
from zsda_tune.samplers import Sampler
from zsda_tune.search import Search
from zsda_tune.space import Space
from zsda_tune.spec import Sweep
from zsda_tune.summary import Summary
from zsda_tune.tracking.mirror import Mirror

CLUSTER_CONCURRENCY = 16


@contextmanager
def checked(sweep: Sweep, home: Home, record: Record, on_cluster: bool) -> Iterator[tuple[Plan, Space, Edition]]:
    """Everything that can be found wrong before a stage runs. Nothing is written."""
    # What no complete trial rests on is still open.
    is_settled = any(trial.state != "failed" for trial in record.trials)
    precision, resources = hardware.settle(sweep, record.editions[-1] if is_settled else None, on_cluster)
    if not on_cluster and resources["cpu"] > ray_session.cores():
        raise InputError(
            f"{sweep.label}: resources.cpu is {resources['cpu']:g}, and this machine has {ray_session.cores()} cores"
        )
    Store(home.store)
    with resolve(sweep, home.data, precision, resources) as (plan, space):
        try:
            Sampler(sweep.spec, Costs(space, {}), 0)
        except InputError as error:
            raise InputError(f"{sweep.label}: {error}") from None
        edition = edition_of(plan, space)
        check_compatible(record, edition)
        yield plan, space, edition


def run_sweep(sweep: Sweep, home: Home, address: str | None = None, retry_failed: bool = False) -> Summary:
    if address and "://" in address:
        raise InputError(f"--address {address}: give the head's HOST:PORT or `auto`; for a URL, use `zsda submit`")
    with checked(sweep, home, Record.find(Database(home), sweep.spec.name), bool(address)) as planned:
        return drive(*planned, home, address, retry_failed)


def drive(plan: Plan, space: Space, edition: Edition, home: Home, address: str | None, retry_failed: bool) -> Summary:
    began, database = time.monotonic(), Database(home)
    with database.exclusive(plan.spec.name), ExitStack() as on_ray:
        record = Record.find(database, plan.spec.name)  # as it stands now that no one else can change it
        check_compatible(record, edition)
        if address:
            from zsda_tune.cluster.joining import prepare

            on_ray.enter_context(ray_session.session(address))
            prepare(plan, space, home, record.meta["id"])
        record.revise(edition, [trial for trial in record.trials if retry_failed and trial.state == "failed"])
        search = Search(plan, space, record)
        mirror, status = Mirror(home, record), "KILLED"
        try:
            if search.remaining:
                with Progress(search) as progress:
                    search.watchers = [progress, mirror]
                    if not address:
                        on_ray.enter_context(ray_session.session(None))
                    with interrupts.as_exceptions():
                        _tune(search, home, bool(address))
            status = "FINISHED" if record.ranked() else "FAILED"
        finally:
            with mirror.closing(status):
                on_ray.close()
    return Summary.of(record, time.monotonic() - began, search.abandoned, search.remaining)


def _tune(search: Search, home: Home, on_cluster: bool) -> None:
    import ray

    from zsda_tune import tuner
    from zsda_tune.trainable import Job

    plan, study_id = search.plan, search.record.meta["id"]
    present = ray.cluster_resources()
    fits = min(math.floor(present.get(kind.upper(), 0) / need + 1e-6) for kind, need in plan.resources.items() if need)
    if on_cluster:
        # Trials that do not fit yet are what makes the autoscaler add nodes.
        concurrency = plan.spec.max_concurrent or max(fits, CLUSTER_CONCURRENCY)
        job = Job(plan, home.store, study_id, {}, None)
    else:
        concurrency = min(plan.spec.max_concurrent or fits, fits)
        job = Job(plan, home.store, study_id, ray_session.real_home(), os.getcwd())
    tuner.run(search, job, max(1, concurrency))
