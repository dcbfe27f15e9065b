"""An edition: the sweep file, code and data of a study at one time, and whether two can share a study."""

import dataclasses
import json
import platform
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from zsda.errors import InputError
from zsda.pipeline.keys import digest_of
from zsda.stages.score import VERSION as SCORE_VERSION
from zsda_tune.plan import BACKBONE, Plan
from zsda_tune.record import Edition, Record
from zsda_tune.space import METHOD, Space
from zsda_tune.tasks import with_absolute_paths

_LIBRARIES = ("zsda", "torch", "ray", "optuna", "mlflow")


def edition_of(plan: Plan, space: Space) -> Edition:
    spec = plan.spec
    written = spec.model_dump(mode="json", exclude_unset=True, exclude={"task", "tasks"})
    tasks = [with_absolute_paths(t, plan.sweep.base).model_dump(exclude_unset=True) for t in spec.task_specs]
    if tasks:
        written |= {"tasks": tasks} if spec.tasks else {"task": tasks[0]}
    edition = {
        "spec": written,
        "base": str(plan.sweep.base),
        "sources": {name: dataclasses.asdict(source) for name, source in plan.sources.items()},
        "method": space.default_method,
        "objective": spec.objective,
        "direction": spec.direction,
        "seeds": sorted(spec.seeds),
        "precision": plan.precision,
        "resources": plan.resources,
        "score_version": SCORE_VERSION,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "dimensions": {name: dataclasses.asdict(dimension) for name, dimension in space.dimensions.items()},
        "centres": space.defaults,
        "tasks": [{"name": task.name, "side": task.side} for task in plan.tasks],
        "values": {method: _common_values(plan, method) for method in space.defaults},
        "stages": {method: _stages(plan, method) for method in space.defaults},
    }
    return json.loads(json.dumps(edition))


def _common_values(plan: Plan, method: str) -> dict[str, Any]:
    """Those that all tasks share and that a sweep file can state."""
    common = {name: v[0] for name, v in plan.values(method, {}).items() if all(other == v[0] for other in v)}
    return {name: value for name, value in common.items() if _is_json(value)}


def _is_json(value: Any) -> bool:
    try:
        return bool(json.loads(json.dumps(value, allow_nan=False)) == value)
    except (TypeError, ValueError):
        return False


def _stages(plan: Plan, method: str) -> list[dict[str, Any]]:
    """For each task, what each stage's key is made of."""
    described = []
    for graph in plan.graphs({METHOD: method})[:: len(plan.spec.seeds)]:
        stages = {}
        for name, node in graph.nodes.items():
            (fields,) = node.fields.values()
            is_data = node.is_data and name != BACKBONE
            stages[name] = {"code": plan.keys.code(node.stage)} | (
                {"data": digest_of(fields)} if is_data else {"fields": fields}
            )
        described.append(stages)
    return described


def check_compatible(record: Record, new: Edition) -> None:
    """Refuses an edition under which the complete trials would have had other results."""
    used = {(trial.edition, record.method(trial)) for trial in record.trials if trial.state == "complete"}
    changes = [change for index, method in sorted(used) for change in _changes(record.editions[index], new, method)]
    if changes:
        listed = "".join(f"\n  {change}" for change in list(dict.fromkeys(changes))[:8])
        raise InputError(
            f"the study {record.name} has trials that cannot be compared with new ones:{listed}\n"
            f"Undo the change, or start another study with --set name=NEW (it reuses the stages that still "
            f"hold), or remove this one with `zsda delete {record.name}`."
        )


def _changes(old: Edition, new: Edition, method: str) -> Iterator[str]:
    for key in ("objective", "direction", "seeds", "precision", "score_version"):
        if old[key] != new[key]:
            yield f"{key} was {old[key]} and is now {new[key]}"
    if len(old["tasks"]) != len(new["tasks"]):
        yield f"there were {len(old['tasks'])} tasks and are now {len(new['tasks'])}"
        return
    searched = {*old["dimensions"], *new["dimensions"]}
    if method not in new["stages"] and METHOD not in searched:
        yield f"method was {method} and is now {new['method']}"
    # A method that is no longer searched is compared on the data and stages that it shares with the others.
    for other in [method] if method in new["stages"] else new["stages"]:
        for task, now, before, after in zip(
            old["tasks"], new["tasks"], old["stages"][method], new["stages"][other], strict=True
        ):
            if other == method and (different := sorted(set(before) ^ set(after))):
                yield f"the stages differ: {', '.join(different)}"
            for name in (name for name in before if name in after):
                if before[name].get("data") != after[name].get("data"):
                    renamed = f", now {now['name']}" if task["name"] != now["name"] else ""
                    yield f"the data of the task ({task['name']}{renamed}) has changed: {name}"
                elif other == method or name in ("validator", "score"):
                    yield from _stage_changes(name, before[name], after[name], searched)


def _stage_changes(name: str, before: dict[str, Any], after: dict[str, Any], searched: set[str]) -> Iterator[str]:
    if before["code"] != after["code"]:
        yield f"the code of the stage {name} has changed"
    for field, was in before.get("fields", {}).items():
        now = after["fields"].get(field, was)
        if was != now and f"{name}.{field}" not in searched:
            is_file = isinstance(was, dict) and "content" in was
            yield f"{name}.{field} " + ("has other content" if is_file else f"was {was} and is now {now}")
