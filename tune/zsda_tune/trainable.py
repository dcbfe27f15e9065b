"""The Ray Tune trainable. It runs a trial in a thread, and hands the driver its events a few times a second."""

import dataclasses
import errno
import gc
import os
import queue
import threading
import time
import traceback
from dataclasses import dataclass
from typing import Any

import torch
from ray import tune

from zsda.errors import InputError
from zsda.pipeline.runner import run_graphs
from zsda.pipeline.store import Store
from zsda_tune.cluster.shipping import Delivery, unshared
from zsda_tune.costs import common_stages
from zsda_tune.events import Ended, Event, Refused
from zsda_tune.execution import Account, describe
from zsda_tune.pins import pin
from zsda_tune.plan import Plan
from zsda_tune.space import Point
from zsda_tune.trial_log import Capture

REPORT_SECONDS = 0.5
COLLECT_AFTER_SECONDS = 1.0  # a full collection costs more than a shorter trial can have left behind


@dataclass(frozen=True)
class Job:
    """What all trials of a sweep have in common."""

    plan: Plan
    store: str
    study_id: str
    environment: dict[str, str]
    folder: str | None
    """The working directory, where the worker shares the driver's disk. Elsewhere files come through the store."""


class _Cancelled(BaseException):
    """Not an Exception, so that a stage's own handlers let it through."""


class TrialRunner(tune.Trainable):
    has_ended: bool
    log: Capture

    def setup(self, config: dict[str, Any], job: Job) -> None:  # type: ignore[override]
        os.environ.update(job.environment)
        self.job, self.store = job, Store(job.store)
        self.runtime = job.plan.runtime
        if job.folder is None:
            self.runtime = dataclasses.replace(self.runtime, localise=Delivery(self.store.disk, job.plan.keys).localise)
        self.thread: threading.Thread | None = None
        self.reset_config(config)

    def reset_config(self, new_config: dict[str, Any]) -> bool:
        if self.thread and not self.has_ended:  # pruned: it stops at its next report
            self.cancelled = True
            self.thread.join()
            self.log.close()
        self.number, self.point = new_config["trial"].number, new_config["trial"].point
        self.thread = None
        self.cancelled = self.has_ended = self.is_stuck = False
        return True

    def step(self) -> dict[str, Any]:
        if self.is_stuck:
            raise TimeoutError("a thread cannot be killed, so this worker gives way to a new one")
        if self.thread is None:
            self.thread = self._start()
        self.thread.join(REPORT_SECONDS)
        self.has_ended = not self.thread.is_alive()
        events = [self.events.get() for _ in range(self.events.qsize())]
        if self.has_ended:
            self._free_memory()
            self.log.close()
            return {
                "events": [*events, Ended(self.account.runs, self.error, self.account.waited)],
                "done": True,
            }
        limit = self.job.plan.spec.trial_timeout
        if limit and time.monotonic() - self.began - self.account.waited > limit:
            self.is_stuck = self.cancelled = True
            print(error := f"it passed trial_timeout ({limit:g} s)")
            events.append(Ended([], error, self.account.waited))
        self.log.save()
        return {"events": events}

    def _start(self) -> threading.Thread:
        if self.job.folder:
            os.chdir(self.job.folder)
        self.events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.error: str | None = None
        self.account = Account([], self._send, print)
        self.log = Capture(self.store.disk, self.job.study_id, self.number)
        self.began = time.monotonic()
        thread = threading.Thread(target=self._run, args=(self.point,), daemon=True)
        thread.start()
        return thread

    def _send(self, event: Event) -> None:
        if self.cancelled:
            raise _Cancelled
        self.events.put(event)

    def _run(self, point: Point) -> None:
        plan = self.job.plan
        with plan.loaded():
            try:
                if self.job.folder is None and (problem := unshared(self.job.store, self.job.study_id)):
                    return self._send(Refused(problem))
                graphs = plan.graphs(point)
                keys = (node.key for graph in graphs for node in graph.nodes.values())
                pin(self.store.disk, self.job.study_id, str(self.number), keys)
                self.account = Account(graphs, self._send, print)
                run_graphs(graphs, self.store, self.runtime, self.account, common_stages(graphs[0], point))
            except _Cancelled:
                print("stopped early")
            except BaseException as error:
                traceback.print_exc()
                self.error = describe(error)
                if _is_no_fault_of_the_trial(error, self.account):
                    self.events.put(Refused(self.error, isinstance(error, InputError)))

    def _free_memory(self) -> None:
        if self.error or time.monotonic() - self.began > COLLECT_AFTER_SECONDS:
            gc.collect()
        if torch.cuda.is_initialized():
            torch.cuda.empty_cache()


def _is_no_fault_of_the_trial(error: BaseException, account: Account) -> bool:
    if isinstance(error, InputError):
        return account.is_reading_data
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class Assignment:
    """A trial in Tune's config. Tune would search a plain dict for search spaces of its own."""

    number: int
    point: Point
