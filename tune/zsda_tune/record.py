"""The record of a study: one Optuna study, with the full account of each trial in an attribute."""

import uuid
from collections.abc import Mapping
from typing import Any

from optuna.study import StudyDirection

from zsda.errors import InputError, suggest
from zsda_tune.database import FORMAT, Database
from zsda_tune.distributions import to_optuna
from zsda_tune.home import Home
from zsda_tune.space import METHOD, Choices, Dimension, Point, Range
from zsda_tune.trial import Trial, ranked
from zsda_tune.trial_table import ATTRIBUTE, TrialTable

Edition = dict[str, Any]


def dimensions_of(edition: Edition) -> dict[str, Dimension]:
    return {name: (Choices if "values" in d else Range)(**d) for name, d in edition["dimensions"].items()}


class Record:
    def __init__(self, database: Database, study_id: int | None, meta: dict[str, Any]) -> None:
        self.database, self.meta = database, meta
        self.trials: list[Trial] = []
        if study_id is not None:
            self._table = TrialTable(database.storage.engine, study_id)
            self.trials = self._table.read()

    @classmethod
    def find(cls, database: Database, name: str) -> "Record":
        """The study, or an empty record that is written when it gets its first edition."""
        if not (studies := database.studies().get(name)):
            return cls(database, None, {"format": FORMAT, "name": name, "id": uuid.uuid4().hex, "editions": []})
        meta = studies[-1].user_attrs[ATTRIBUTE]
        if meta["format"] > FORMAT:
            raise InputError(f"the study {name} has format {meta['format']}, from a newer zsda; upgrade to open it")
        return cls(database, studies[-1]._study_id, meta)

    @classmethod
    def read(cls, home: Home, name: str) -> "Record":
        """An existing study. Trials that were interrupted are left out until a sweep takes them up again."""
        database = Database(home)
        record = cls.find(database, name)
        if not record.editions:
            raise InputError(f"no study {name} in {database.file or database.url}. {suggest(name, database.studies())}")
        if any(trial.state == "running" for trial in record.trials) and not database.is_running(name):
            record.trials = [trial for trial in record.trials if trial.state != "running"]
        return record

    @property
    def name(self) -> str:
        return self.meta["name"]

    @property
    def editions(self) -> list[Edition]:
        return self.meta["editions"]

    @property
    def spec(self) -> dict[str, Any]:
        return self.editions[-1]["spec"]

    @property
    def objective(self) -> str:
        return self.editions[-1]["objective"]

    def ranked(self) -> list[Trial]:
        return ranked(self.trials, self.objective, self.editions[-1]["direction"])

    def trial(self, number: int) -> Trial:
        for trial in self.trials:
            if trial.number == number:
                return trial
        known = f"its trials are 0 to {self.trials[-1].number}" if self.trials else "it has none"
        raise InputError(f"the study {self.name} has no trial {number}; {known}")

    def chosen(self, number: int | None) -> Trial:
        """That trial, or by default the best."""
        if number is not None:
            return self.trial(number)
        if not (best := self.ranked()):
            raise InputError(f"the study {self.name} has no complete trial; `zsda trials` shows why")
        return best[0]

    def method(self, trial: Trial) -> str:
        return str(trial.params.get(METHOD, self.editions[trial.edition]["method"]))

    def values(self, trial: Trial) -> Point:
        """Every parameter of the trial, searched or not."""
        method = self.method(trial)
        return {METHOD: method} | self.editions[trial.edition]["values"][method] | trial.params

    def params(self, trial: Trial) -> Point:
        """What the trial searched, and its values for what only later editions search."""
        if trial.edition == len(self.editions) - 1:
            return trial.params
        searched = self.editions[-1]["dimensions"]
        return {name: v for name, v in self.values(trial).items() if name in searched} | trial.params

    def configuration(self, trial: Trial) -> dict[str, Any]:
        """A sweep file for this trial alone, with every value filled in."""
        edition, values = self.editions[trial.edition], self.values(trial)
        spec = edition["spec"]
        return {
            "name": f"{self.name[:180]}-trial-{trial.number}",
            "method": values.pop(METHOD),
            "preset": spec.get("preset", "cpu"),
            **{key: spec[key] for key in ("task", "tasks", "seeds") if key in spec},
            **{key: edition[key] for key in ("objective", "direction", "precision", "resources")},
            "params": values,
        }

    def revise(self, edition: Edition, reopened: list[Trial]) -> None:
        """Adds the edition if it is new, and makes the `reopened` trials unfinished again."""
        previous = self.editions[-1] if self.editions else {}
        if edition != previous:
            self.editions.append(edition)
        for trial in reopened:
            self.trials[trial.number] = Trial(trial.number, trial.params, trial.edition)
        same_frame = all(previous.get(key) == edition[key] for key in ("dimensions", "direction"))
        if reopened or not same_frame:
            self._succeed()
        elif edition != previous:
            self.database.storage.set_study_user_attr(self._table.study_id, ATTRIBUTE, self.meta)

    def _succeed(self) -> None:
        """Optuna refuses new choices and reopened trials, so the trials move, numbers kept, to a new study.

        The new one counts from the moment that it has its attribute, so a kill in between loses nothing.
        """
        storage = self.database.storage
        taken = {study.study_name for study in storage.get_all_studies()}
        names = (self.name if n == 1 else f"{self.name} ({n})" for n in range(1, len(taken) + 2))
        direction = StudyDirection[self.editions[-1]["direction"].upper()]
        study_id = storage.create_new_study([direction], next(name for name in names if name not in taken))
        self._table = TrialTable(storage.engine, study_id)
        self._add(self.trials)
        storage.set_study_user_attr(study_id, ATTRIBUTE, self.meta)
        for old in self.database.studies()[self.name][:-1]:
            storage.delete_study(old._study_id)

    def _add(self, trials: list[Trial]) -> None:
        dimensions = dimensions_of(self.editions[-1])
        self._table.add(((trial, to_optuna(self.params(trial), dimensions)) for trial in trials), self.objective)

    def begin(self, params: Mapping[str, Any], started: float) -> Trial:
        trial = Trial(len(self.trials), dict(params), len(self.editions) - 1, started=started)
        self._add([trial])
        self.trials.append(trial)
        return trial

    def finish(self, trial: Trial) -> None:
        self._table.finish(trial, self.objective)

    def delete(self) -> None:
        for study in self.database.studies()[self.name]:
            self.database.storage.delete_study(study._study_id)
