"""Writes a study's runs. Every write can be repeated, so catching up is writing again."""

import base64
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from zsda.pipeline.store import Store
from zsda_tune import sweep_file, trial_log
from zsda_tune.home import Home
from zsda_tune.record import Edition, Record
from zsda_tune.tracking.client import VIEW, connect, ensure_experiment
from zsda_tune.trial import Trial, mean_metrics

_STATUS = {"running": "RUNNING", "complete": "FINISHED", "pruned": "KILLED", "failed": "FAILED"}
_PARENT = "study"
MAX_PICTURED_TASKS = 12
MAX_COLUMNS = 12

Point = tuple[str, float, int]  # a metric's name, value and step


def _key(name: str) -> str:
    """MLflow allows few characters in a name, and nothing that looks like a path outside the run."""
    parts = (re.sub(r"[^\w\-. ]|^\.+", "_", part) or "_" for part in name.split("/"))
    return "/".join(parts)[:250]


def _version(trial: Trial) -> str:
    return f"{trial.state} {trial.ended}"


class Runs:
    def __init__(self, home: Home, record: Record) -> None:
        self.record, self.store = record, Store(home.store)
        self.client = connect(home)
        self.experiment = ensure_experiment(self.client, home, record.name, record.meta["id"])
        self.ids: dict[str, str] = {}
        self.tags: dict[str, dict[str, str]] = {}
        self._open: set[str] = set()
        self._read_runs()
        if _PARENT not in self.ids:
            self.ids[_PARENT] = self._create(_PARENT, record.name, {})
        self.parent = self.ids[_PARENT]

    def _read_runs(self) -> None:
        token = None
        while True:
            page = self.client.search_runs([self.experiment], max_results=1000, page_token=token)
            for run in page:
                if name := run.data.tags.get("zsda.trial"):
                    self.ids[name], self.tags[name] = run.info.run_id, run.data.tags
                    if run.info.status == "RUNNING":
                        self._open.add(name)
            if not (token := page.token):
                return

    def _create(self, name: str, title: str, tags: dict[str, str], started: float | None = None) -> str:
        start = int(1000 * started) if started else None
        return self.client.create_run(self.experiment, start, {"zsda.trial": name} | tags, title).info.run_id

    def _batch(
        self,
        run: str,
        points: Iterable[Point] = (),
        params: Mapping[str, Any] | None = None,
        tags: Mapping[str, Any] | None = None,
        when: float = 0.0,
    ) -> None:
        """With a fixed time, MLflow drops a point that it already has."""
        from mlflow.entities import Metric, Param, RunTag

        self.client.log_batch(
            run,
            [Metric(_key(name), value, int(1000 * when), step) for name, value, step in points],
            [Param(_key(name), str(value)[:6000]) for name, value in (params or {}).items()],
            [RunTag(name, str(value)[:5000]) for name, value in (tags or {}).items()],
        )

    def _upload(self, run: str, files: Mapping[str, bytes]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                (path := Path(folder, _key(name))).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self.client.log_artifacts(run, folder)

    def begin_study(self) -> None:
        edition = self.record.editions[-1]
        tags = {f"zsda.version.{name}": version for name, version in edition["versions"].items()}
        tags |= {f"zsda.{key}": edition[key] for key in ("objective", "precision", "resources", "score_version")}
        if commit := _git_commit(edition["base"]):
            tags["mlflow.source.git.commit"] = commit
        self._batch(self.parent, tags=tags)
        self._upload(self.parent, {"sweep.yaml": sweep_file.dump(edition["spec"]).encode()})
        self.client.update_run(self.parent, "RUNNING")
        self._share_view(edition)

    def _share_view(self, edition: Edition) -> None:
        """The runs table that `zsda ui` links to: trials unfolded, best first, with what was searched."""
        metrics = [f"metrics.`{_key(name)}`" for name in dict.fromkeys([edition["objective"], "target_accuracy"])]
        params = [f"params.`{_key(name)}`" for name in list(edition["dimensions"])[:MAX_COLUMNS]]
        view = {
            "selectedColumns": [*metrics, *params, "tags.`zsda.reason`"],
            "runsExpanded": {self.parent: True},
            "orderByKey": metrics[0],
            "orderByAsc": edition["direction"] == "minimize",
        }
        self.client.set_experiment_tag(self.experiment, f"mlflow.sharedViewState.{VIEW}", json.dumps(view))

    def is_behind(self, trial: Trial) -> bool:
        name = str(trial.number)
        return name in self._open or self.tags.get(name, {}).get("zsda.mirrored") != _version(trial)

    def _child(self, trial: Trial, tags: Mapping[str, str] | None = None) -> str:
        if (name := str(trial.number)) not in self.ids:
            tags = {"mlflow.parentRunId": self.parent, **(tags or {})}
            self.ids[name] = self._create(name, f"trial {name}", tags, trial.started)
        return self.ids[name]

    def write_curves(self, trial: Trial, points: list[Point]) -> None:
        self._batch(self._child(trial), points, when=trial.started)

    def write_trial(self, trial: Trial) -> None:
        """The run stays RUNNING until all of it is written, so a kill in between is noticed."""
        name, values = str(trial.number), self.record.values(trial)
        uses = trial.runs[0]["stages"] if trial.runs else {}
        tags = {
            "zsda.state": trial.state,
            "zsda.reused": ", ".join(stage for stage, use in uses.items() if use["reused"]),
            "zsda.computed": ", ".join(stage for stage, use in uses.items() if not use["reused"]),
            "zsda.reason": trial.error or "",
            "zsda.mirrored": _version(trial),
        }
        if name in self.ids and len(self.record.editions) > 1:
            self._drop_if_params_differ(name, values)
        is_new, run = name not in self.ids, self._child(trial, tags)
        if not is_new and name not in self._open:
            self.client.update_run(run, "RUNNING")
        self._open.add(name)
        points, files = self._results(trial)
        if trial.state == "failed":
            files["log.txt"] = trial_log.read(self.store.disk, self.record.meta["id"], trial.number).encode()
        self._batch(run, points, values, None if is_new else tags, trial.started)
        if files:
            self._upload(run, files)
        if trial.ended and trial.state != "running":
            self.client.set_terminated(run, _STATUS[trial.state], int(1000 * trial.ended))
            self._open.discard(name)

    def _drop_if_params_differ(self, name: str, values: Mapping[str, Any]) -> None:
        """Parameters are immutable, so a trial that was taken up again with others needs a new run."""
        written = self.client.get_run(self.ids[name]).data.params
        if any(written.get(_key(key), str(value)) != str(value) for key, value in values.items()):
            self.client.delete_run(self.ids.pop(name))

    def _tag(self, trial: Trial, key: str, value: str) -> None:
        self.client.set_tag(self.ids[str(trial.number)], key, value)
        self.tags.setdefault(str(trial.number), {})[key] = value

    def _results(self, trial: Trial) -> tuple[list[Point], dict[str, bytes]]:
        """Metrics, the first run's curves, and the pictures of each task's first seed."""
        points = [(name, value, 0) for name, value in trial.metrics.items()]
        files: dict[str, bytes] = {}
        tasks = list(dict.fromkeys(run["task"] for run in trial.runs))
        for position, task in enumerate(tasks):
            runs = [run for run in trial.runs if run["task"] == task]
            prefix = f"{task.replace('/', '_')}/" if len(tasks) > 1 else ""
            if prefix:
                points += [(prefix + k, v, 0) for k, v in mean_metrics([run["metrics"] for run in runs]).items()]
            for stage, use in runs[0]["stages"].items() if position < MAX_PICTURED_TASKS else ():
                if entry := self.store.entry(use["address"]):
                    files |= {
                        f"{prefix}{stage}_{name}.png": base64.b64decode(png) for name, png in entry.images.items()
                    }
                    for name, curve in entry.curves.items() if position == 0 else ():
                        points += [(f"{stage}/{name}", value, step) for step, value in curve]
        return points, files

    def mark_best(self) -> None:
        best = [str(trial.number) for trial in self.record.ranked()[:1]]
        for name, tags in self.tags.items():
            if "zsda.best" in tags and name not in best:
                self.client.delete_tag(self.ids[name], "zsda.best")
                del tags["zsda.best"]
        for trial in self.record.ranked()[:1]:
            if str(trial.number) in self.ids and "zsda.best" not in self.tags.get(str(trial.number), {}):
                self._tag(trial, "zsda.best", "true")
                self.client.set_tag(self.parent, "zsda.best_trial", str(trial.number))

    def attach_report(self) -> None:
        from zsda_tune.reporting.page import render  # Matplotlib is slow to import

        self._upload(self.parent, {"report.html": render(self.record, self.store)["report.html"]})

    def end_study(self, status: str) -> None:
        for name in self._open - {_PARENT}:
            self._batch(self.ids[name], tags={"zsda.state": "interrupted"})
            self.client.set_terminated(self.ids[name], "KILLED")
        self.client.set_terminated(self.parent, status)


def _git_commit(folder: str) -> str | None:
    try:
        return subprocess.run(
            ["git", "-C", folder, "rev-parse", "HEAD"], capture_output=True, text=True, check=True
        ).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
