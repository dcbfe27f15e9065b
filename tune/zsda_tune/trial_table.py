"""Trials in Optuna's tables, with one transaction for each change.

Optuna's own methods guard against other writers with a query for every value. A study here has one writer.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy
from optuna.distributions import distribution_to_json
from optuna.storages._rdb.models import BaseModel
from optuna.trial import TrialState

from zsda_tune.trial import Trial

ATTRIBUTE = "zsda"
STATES = {
    "running": TrialState.RUNNING,
    "complete": TrialState.COMPLETE,
    "pruned": TrialState.PRUNED,
    "failed": TrialState.FAIL,
}
_TRIALS, _PARAMS, _VALUES, _ATTRIBUTES = (
    BaseModel.metadata.tables[name] for name in ("trials", "trial_params", "trial_values", "trial_user_attributes")
)
_ID = sqlalchemy.bindparam("id", type_=sqlalchemy.Integer)
_UPDATE_TRIAL = _TRIALS.update().where(_TRIALS.c.trial_id == _ID)
_UPDATE_ATTRIBUTE = _ATTRIBUTES.update().where(_ATTRIBUTES.c.trial_id == _ID, _ATTRIBUTES.c.key == ATTRIBUTE)


def _columns(trial: Trial) -> dict[str, Any]:
    """Optuna keeps times in UTC, without a zone."""
    times = {"datetime_start": trial.started, "datetime_complete": trial.ended}
    return {"state": STATES[trial.state]} | {
        column: None if time is None else datetime.fromtimestamp(time, UTC).replace(tzinfo=None)
        for column, time in times.items()
    }


class TrialTable:
    def __init__(self, engine: sqlalchemy.Engine, study_id: int) -> None:
        self.engine, self.study_id = engine, study_id
        self._ids: dict[int, int] = {}

    def read(self) -> list[Trial]:
        query = (
            sqlalchemy.select(_TRIALS.c.trial_id, _TRIALS.c.state, _ATTRIBUTES.c.value_json)
            .join(_ATTRIBUTES)
            .where(_TRIALS.c.study_id == self.study_id, _ATTRIBUTES.c.key == ATTRIBUTE)
            .order_by(_TRIALS.c.number)
        )
        trials = []
        with self.engine.connect() as connection:
            for trial_id, state, text in connection.execute(query).all():
                trials.append(trial := Trial(**json.loads(text)))
                self._ids[trial.number] = trial_id
                if state == TrialState.RUNNING:  # the column is what counts
                    trial.state = "running"
        return trials

    def add(self, trials: Iterable[tuple[Trial, Mapping[str, Any]]], objective: str) -> None:
        """Each trial comes with its point from `to_optuna`."""
        with self.engine.begin() as connection:
            for trial, point in trials:
                row = {"number": trial.number, "study_id": self.study_id} | _columns(trial)
                key: Any = connection.execute(_TRIALS.insert(), row).inserted_primary_key
                self._ids[trial.number] = trial_id = key.trial_id
                attribute = {"trial_id": trial_id, "key": ATTRIBUTE, "value_json": json.dumps(vars(trial))}
                connection.execute(_ATTRIBUTES.insert(), attribute)
                if params := [
                    {
                        "trial_id": trial_id,
                        "param_name": name,
                        "param_value": law.to_internal_repr(point["params"][name]),
                        "distribution_json": distribution_to_json(law),
                    }
                    for name, law in point["distributions"].items()
                ]:
                    connection.execute(_PARAMS.insert(), params)
                self._add_value(connection, trial, objective)

    def finish(self, trial: Trial, objective: str) -> None:
        with self.engine.begin() as connection:
            which = {"id": self._ids[trial.number]}
            connection.execute(_UPDATE_TRIAL, which | _columns(trial))
            connection.execute(_UPDATE_ATTRIBUTE, which | {"value_json": json.dumps(vars(trial))})
            self._add_value(connection, trial, objective)

    def _add_value(self, connection: sqlalchemy.Connection, trial: Trial, objective: str) -> None:
        if trial.state == "complete":
            row = {"trial_id": self._ids[trial.number], "objective": 0, "value_type": "FINITE"}
            connection.execute(_VALUES.insert(), row | {"value": trial.metrics[objective]})
