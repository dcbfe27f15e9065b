"""Starts a sweep from what another study found."""

from zsda.errors import InputError
from zsda_tune.record import Record
from zsda_tune.space import METHOD
from zsda_tune.spec import Sweep
from zsda_tune.trial import Trial

BEST_TRIALS = 3


def _best(record: Record, count: int) -> list[Trial]:
    if not (best := record.ranked()[:count]):
        raise InputError(f"the study {record.name} has no complete trial to start from")
    return best


def around(sweep: Sweep, record: Record, kept: set[str]) -> Sweep:
    """With the best trial as the centre: what that study fixed or searched replaces `params`, `kept` aside."""
    (best,) = _best(record, 1)
    values = record.values(best)
    stated = {*record.editions[best.edition]["spec"].get("params", {}), *best.params} - {METHOD}
    centre = {name: values[name] for name in values if name in stated and name not in kept}
    changes: dict[str, object] = {"params": sweep.spec.params | centre}
    if values[METHOD] in sweep.spec.method_names:
        changes[METHOD] = values[METHOD]
    elif METHOD not in kept:
        raise InputError(
            f"the best trial of {record.name} has the method {values[METHOD]}, and {sweep.label} has "
            f"{', '.join(sweep.spec.method_names)}; choose one with --set method=NAME"
        )
    replaced = [*sweep.replaced_methods, *({values[METHOD]} - set(sweep.spec.method_names))]
    return sweep.model_copy(update={"spec": sweep.spec.model_copy(update=changes), "replaced_methods": replaced})


def starting_from(sweep: Sweep, record: Record) -> Sweep:
    """With that study's best trials enqueued first, in the parameters that this sweep searches."""
    found = [record.values(trial) for trial in _best(record, BEST_TRIALS)]
    if METHOD in sweep.spec.search:
        found = [values for values in found if values[METHOD] in sweep.spec.method_names]
    points = [{name: value for name, value in values.items() if name in sweep.spec.search} for values in found]
    if not any(points):
        raise InputError(f"the best trials of {record.name} have none of the parameters that {sweep.label} searches")
    return sweep.model_copy(update={"spec": sweep.spec.model_copy(update={"enqueue": points + sweep.spec.enqueue})})
