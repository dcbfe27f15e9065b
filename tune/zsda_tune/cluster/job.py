"""The driver of a submitted sweep, on the cluster's head."""

import pickle
from pathlib import Path

from zsda.errors import InputError
from zsda_tune import exits
from zsda_tune.cluster.shipping import unshared
from zsda_tune.database import Database
from zsda_tune.driver import drive
from zsda_tune.record import Record

ORDER = "order.pickle"


def main() -> None:
    plan, space, edition, home, study_id, retry_failed = pickle.loads(Path(ORDER).read_bytes())
    if problem := unshared(home.store, study_id):
        raise InputError(problem)
    if Record.find(Database(home), plan.spec.name).meta["id"] != study_id:
        raise InputError("the cluster's head cannot see the study's database; set --storage to a PostgreSQL URL")
    with plan.loaded():
        summary = drive(plan, space, edition, home, "auto", retry_failed)
    print(summary.text())
    if summary.error:
        raise exits.Failure(summary.error)


if __name__ == "__main__":
    with exits.handled():
        main()
