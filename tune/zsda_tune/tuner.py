"""Puts a `Search` on Ray Tune."""

import contextlib
import io
import tempfile
import time
import warnings
from typing import Any

from ray import tune
from ray.tune.experiment import Trial as TuneTrial
from ray.tune.search import Searcher

from zsda_tune.search import Search
from zsda_tune.trainable import Assignment, Job, TrialRunner


class _Searcher(Searcher):
    def __init__(self, search: Search) -> None:
        super().__init__()
        self.search = search

    def suggest(self, trial_id: str) -> Any:
        if trial := self.search.next():
            return {"trial": Assignment(trial.number, trial.params)}
        return None if self.search.running else Searcher.FINISHED

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        pass

    def save(self, checkpoint_path: str) -> None:
        pass  # the study is the record

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "search"}


class _Listener(tune.Stopper):
    """Tune shows a stopper every result, the last included, and lets it end the trial."""

    def __init__(self, search: Search) -> None:
        self.search = search
        limit = search.plan.spec.timeout
        self.deadline = time.monotonic() + limit if limit else None
        self.fault: Exception | None = None

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        number = result["config"]["trial"].number
        try:
            self.search.hear(number, result.pop("events"))
        except Exception as error:  # such as a full disk; Tune would bury it in a traceback of its own
            self.fault = error
        return self.search.record.trials[number].state == "pruned"

    def stop_all(self) -> bool:
        return bool(self.fault or self.search.abandoned or (self.deadline and time.monotonic() > self.deadline))

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its settings for `Tuner.restore`, which is never used


class _Deaths(tune.Callback):
    def __init__(self, search: Search) -> None:
        self.search = search

    def on_trial_error(self, iteration: int, trials: list[TuneTrial], trial: TuneTrial, **info: Any) -> None:
        error = trial.get_pickled_error() or trial.get_error() or "no reason given"
        lines = [line for line in str(error).splitlines() if line.strip()]
        out_of_memory = type(error).__name__ == "OutOfMemoryError"
        cause = "the machine ran out of memory" if out_of_memory else lines[-1][:300]
        self.search.died(trial.config["trial"].number, cause)

    def __getstate__(self) -> dict[str, Any]:
        return {}


def run(search: Search, job: Job, concurrency: int) -> None:
    resources = {"CPU": job.plan.resources["cpu"], "GPU": job.plan.resources["gpu"]}
    trainable = tune.with_resources(tune.with_parameters(TrialRunner, job=job), resources)
    listener = _Listener(search)
    with (
        tempfile.TemporaryDirectory(prefix="zsda-") as scratch,
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(io.StringIO()),  # Tune prints a banner, however quiet it is told to be
    ):
        tune.Tuner(
            trainable,
            tune_config=tune.TuneConfig(
                search_alg=_Searcher(search),
                num_samples=-1,
                max_concurrent_trials=concurrency,
                reuse_actors=True,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                storage_path=scratch,
                stop=listener,
                callbacks=[_Deaths(search)],
                verbose=0,
                checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            ),
        ).fit()
    if listener.fault:
        raise listener.fault
