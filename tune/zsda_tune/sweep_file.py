"""Reads and writes sweep files, and applies `--set`."""

import copy
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError

from zsda.errors import InputError, suggest
from zsda_tune.shipped import shipped
from zsda_tune.spec import TASK_FORMS, RangeSpec, Resources, Spec, Sweep

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 20

SweepSource = str | os.PathLike[str] | Mapping[str, Any]


def load(source: SweepSource, overrides: Mapping[str, Any] | None = None, base: Path | None = None) -> Sweep:
    """`source` is a file, the name of a shipped sweep, or a file's content as a dict."""
    if isinstance(source, Mapping):
        content, label, stem, base = copy.deepcopy(dict(source)), "sweep", "sweep", base or Path.cwd()
    else:
        path = Path(source).expanduser()
        label, base = str(source), Path(os.path.abspath(path)).parent
        if not path.is_file():
            if label not in shipped():
                raise InputError(f"{label}: no such file or shipped sweep. {suggest(label, shipped())}")
            path, base = shipped()[label], Path.cwd()
        content, stem = _read(path, label), path.stem
    try:
        content = _tidy({"name": stem} | {k: v for k, v in _plain(content).items() if v is not None})
        replaced = _methods_in(content)
        for key, value in (overrides or {}).items():
            _assign(content, key, _plain(value))
        spec = Spec.model_validate(_tidy(content))
    except ValidationError as error:
        raise InputError(f"{label}: {_explain(error)}") from None
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    return Sweep(spec=spec, label=label, base=base, replaced_methods=sorted(set(replaced) - set(spec.method_names)))


def dump(content: Mapping[str, Any]) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = False, 4096
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(dict(content), text)
    return text.getvalue()


def parse_settings(settings: list[str]) -> dict[str, Any]:
    """`KEY=VALUE` arguments, with each value read as YAML."""
    parsed = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not (equals and key.strip()):
            raise InputError(f"--set {setting}: expected KEY=VALUE")
        parsed[key.strip()] = _parse(value, f"--set {key}")
    return parsed


def _parse(text: str | bytes, label: str) -> Any:
    """YAML 1.2, in which `1e-4` is a number, `no` is a word and a repeated key is an error."""
    try:
        return YAML(typ="safe", pure=True).load(text)
    except RecursionError:
        raise InputError(f"{label}: nested more than {MAX_DEPTH} deep") from None
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = str(getattr(error, "problem", None) or error).splitlines()[0]
        raise InputError(f"{label}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {problem}") from None


def _read(path: Path, label: str) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{label}: larger than the limit of {MAX_BYTES:,} bytes for a sweep file")
    content = _parse(path.read_bytes(), label)
    if not isinstance(content, dict):
        raise InputError(f"{label}: a sweep file is a list of `key: value` lines, such as `method: translate`")
    return content


def _plain(content: Any) -> Any:
    """A copy in JSON's types with aliases written out, within the limits of size and depth."""
    budget = MAX_VALUES

    def visit(value: Any, depth: int) -> Any:
        nonlocal budget
        if (budget := budget - 1) < 0 or depth > MAX_DEPTH:
            raise InputError(f"more than {MAX_VALUES:,} values, or nested more than {MAX_DEPTH} deep")
        if isinstance(value, Mapping):
            return {str(key): visit(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [visit(item, depth + 1) for item in value]
        return value if value is None or isinstance(value, int | float | str) else str(value)

    return visit(content, 0)


def _tidy(content: dict[str, Any]) -> dict[str, Any]:
    for section in ("params", "search"):
        if isinstance(content.get(section), dict):
            content[section] = _dotted(section, content[section])
    if isinstance(points := content.get("enqueue"), list):
        content["enqueue"] = [_dotted("enqueue", p) if isinstance(p, dict) else p for p in points]
    return content


def _dotted(section: str, values: dict[str, Any]) -> dict[str, Any]:
    """`STAGE: {FIELD: value}` means `STAGE.FIELD: value`."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        nested = isinstance(value, dict) and "." not in key and key != "method"
        for name, item in ({f"{key}.{k}": v for k, v in value.items()} if nested else {key: value}).items():
            if name in flat:
                raise InputError(f"{section}.{name} is given twice")
            flat[name] = item
    return flat


def _methods_in(content: dict[str, Any]) -> list[str]:
    searched = content["search"].get("method") if isinstance(content.get("search"), dict) else None
    found = searched if isinstance(searched, list) else [content.get("method", Spec.model_fields["method"].default)]
    return [str(name) for name in found]


def _assign(content: dict[str, Any], key: str, value: Any) -> None:
    path = key.split(".")
    if path[0] not in Spec.model_fields and len(path) == 2:
        path = ["params", *path]
    if path[0] in ("params", "search") and len(path) > 2:
        path[1:3] = [f"{path[1]}.{path[2]}"]
    if isinstance(content.get(path[0]), str) and path[0] in ("sampler", "pruner") and len(path) > 1:
        content[path[0]] = {"name": content[path[0]]}
    if path in (["task"], ["tasks"]):
        content.pop("tasks" if key == "task" else "task", None)
    if path[0] == "task" and len(path) > 1 and isinstance(content.get("tasks"), list):
        for index in range(len(content["tasks"])):
            _assign(content, ".".join(["tasks", str(index), *path[1:]]), value)
        return
    _pin(content, path)
    place: Any = content
    try:
        for part in path[:-1]:
            place = place[int(part)] if isinstance(place, list) else place.setdefault(part, {})
        place[int(path[-1]) if isinstance(place, list) else path[-1]] = value
    except (AttributeError, IndexError, TypeError, ValueError):
        raise InputError(f"--set {key}: the sweep file has no such place") from None
    if value is None and (len(path) == 1 or (path[0] == "search" and len(path) == 2)):
        del place[path[-1]]


def _pin(content: dict[str, Any], path: list[str]) -> None:
    """Setting a searched parameter fixes it. In a one-at-a-time study it moves the centre instead."""
    name = path[-1] if path == ["method"] or (path[0] == "params" and len(path) == 2) else None
    sampler = content.get("sampler")
    centred = (sampler.get("name") if isinstance(sampler, dict) else sampler) == "one_at_a_time"
    if name and not centred and isinstance(content.get("search"), dict) and name in content["search"]:
        del content["search"][name]
        for point in content.get("enqueue") or []:
            if isinstance(point, dict):
                point.pop(name, None)


def _explain(error: ValidationError) -> str:
    # A misspelt key also shows up as a missing one, and is the better clue.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = [str(part) for part in problem["loc"]]
    where = ".".join(part for part in path if not part.startswith("<"))
    if problem["type"] == "extra_forbidden":
        sections: dict[str, type[BaseModel]] = {**TASK_FORMS, "<range>": RangeSpec, "resources": Resources}
        section = sections.get(path[-2], Spec) if len(path) > 1 else Spec
        return f"{where}: no such key. {suggest(path[-1], section.model_fields)}"
    if problem["type"] == "missing":
        return f"{where}: missing"
    message = problem["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    if problem["type"] == "model_type":
        message = "must be `key: value` lines"
    if path and path[-1] == "<choices>":
        message = "must be a list of one or more choices, or a range with low and high"
    given = "" if isinstance(problem["input"], dict) else f", got {problem['input']!r:.80}"
    return f"{where}: {message}{given}" if where else message
