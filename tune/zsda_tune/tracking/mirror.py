"""Keeps MLflow in step with a running sweep, from a thread, so that the sweep never waits for it."""

import copy
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from zsda_tune.events import Event, Logged
from zsda_tune.execution import describe
from zsda_tune.home import Home
from zsda_tune.record import Record
from zsda_tune.search import Watcher
from zsda_tune.tracking.runs import Point, Runs
from zsda_tune.trial import Trial

PERIOD_SECONDS = 2.0
RETRY_SECONDS = 10.0
MAX_LIVE_POINTS = 200  # for a trial in each period; the stored curve follows when the trial ends


class Mirror(Watcher):
    def __init__(self, home: Home, record: Record) -> None:
        self.home, self.record = home, record
        self._guard = threading.Lock()
        self._changed: set[int] = set()
        self._points: dict[int, list[Point]] = {}
        self._closing = threading.Event()
        self._status = "FINISHED"
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def started(self, trial: Trial) -> None:
        with self._guard:
            self._changed.add(trial.number)

    finished = started

    def heard(self, trial: Trial, event: Event) -> None:
        if isinstance(event, Logged) and event.run == 0:
            with self._guard:
                if len(points := self._points.setdefault(trial.number, [])) < MAX_LIVE_POINTS:
                    points += [(f"{event.stage}/{name}", value, event.step) for name, value in event.values.items()]

    @contextmanager
    def closing(self, status: str) -> Iterator[None]:
        """Writes what is left while the block runs. After an interruption, the next start can catch up."""
        self._status = status
        self._closing.set()
        try:
            yield
        finally:
            self._thread.join(15 if status == "KILLED" else None)

    def _work(self) -> None:
        runs, warned = None, False
        while True:
            is_last = self._closing.is_set()
            try:
                runs = runs or self._reconnect()
                self._write(runs)
                if is_last:
                    runs.end_study(self._status)
                    if self._status != "KILLED":
                        runs.attach_report()
            except Exception as error:
                runs = None
                if is_last or not warned:
                    later = "running the sweep again will update it" if is_last else "the sweep goes on"
                    print(f"warning: MLflow is behind ({describe(error)}); {later}", file=sys.stderr)
                warned = True
            if is_last:
                return
            self._closing.wait(PERIOD_SECONDS if runs else RETRY_SECONDS)

    def _reconnect(self) -> Runs:
        runs = Runs(self.home, self.record)
        runs.begin_study()
        with self._guard:
            self._changed |= {trial.number for trial in list(self.record.trials) if runs.is_behind(trial)}
        return runs

    def _write(self, runs: Runs) -> None:
        with self._guard:
            changed, points, self._changed, self._points = self._changed, self._points, set(), {}
        for number in sorted(changed):
            runs.write_trial(copy.copy(self.record.trials[number]))
        for number, curve in points.items():
            if (trial := self.record.trials[number]).state != "complete":
                runs.write_curves(trial, curve)
        runs.mark_best()
