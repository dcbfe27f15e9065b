"""The stage protocol: a frozen dataclass with `run(ctx, *inputs)`, and checked changes to its fields."""

import dataclasses
import enum
import inspect
import math
import types
import typing
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from zsda.errors import InputError
from zsda.pipeline.bounds import Between

Stage = Any  # `run` has a different signature in every stage, which no Protocol can state


def check_stage(name: str, stage: Stage) -> None:
    if isinstance(stage, type):
        raise InputError(f"stage {name}: give an instance, {stage.__name__}(), not the class")
    kind = type(stage)
    params = vars(kind).get("__dataclass_params__")
    inherits_fields = params is None and not inspect.get_annotations(kind)
    if inherits_fields:
        params = getattr(kind, "__dataclass_params__", None)
    if params is None or not params.frozen:
        raise InputError(f"stage {name}: {kind.__name__} must be a @dataclass(frozen=True)")
    if not callable(getattr(stage, "run", None)) or not inspect.signature(stage.run).parameters:
        raise InputError(f"stage {name}: {kind.__name__} needs a method run(self, ctx, ...)")


def arguments(stage: Stage) -> dict[str, bool]:
    """The inputs that `run` names, and whether each is required."""
    named = list(inspect.signature(stage.run).parameters.values())[1:]
    return {p.name: p.default is p.empty for p in named if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def parameters(stage: Stage) -> dict[str, Any]:
    return {f.name: getattr(stage, f.name) for f in dataclasses.fields(stage) if f.init}


@lru_cache(maxsize=256)
def field_types(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind, include_extras=True)


def configure(name: str, stage: Stage, values: Mapping[str, Any], base: Path) -> Stage:
    """The stage with `values` in its fields, each converted to the field's type; paths start at `base`."""
    kind: type = type(stage)
    hints = field_types(kind)
    converted = {}
    for field, value in (parameters(stage) | dict(values)).items():
        try:
            converted[field] = convert(value, hints[field], base)
        except InputError as error:
            if field in values:
                raise InputError(f"{name}.{field}: {error}") from None
            converted[field] = value  # the author's own default need not match its annotation
    try:
        return dataclasses.replace(stage, **converted)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


def convert(value: Any, hint: Any, base: Path) -> Any:
    """`value` as the type `hint`, so that equal settings are equal values."""
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is Annotated:
        value = convert(value, args[0], base)
        for bound in args[1:]:
            if isinstance(bound, Between) and not bound.low <= value <= bound.high:
                raise InputError(f"must be {bound}, got {value!r}")
        return value
    if origin in (typing.Union, types.UnionType):
        return _convert_union(value, args, base)
    if origin is Literal:
        if value not in args:
            raise InputError(f"must be one of {', '.join(map(str, args))}, got {value!r}")
        return args[args.index(value)]
    if origin in (int, float):
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            raise InputError(f"must be a finite number, got {value!r}")
        if origin is int and value != int(value):
            raise InputError(f"must be a whole number, got {value!r}")
        return origin(value)
    if origin in (tuple, list):
        return origin(_convert_items(value, args if origin is tuple else (*args, ...), base))
    if origin is Path:
        if not isinstance(value, str | Path):
            raise InputError(f"must be a path, got {value!r}")
        return base / Path(value).expanduser()
    if isinstance(origin, enum.EnumType):
        choices = Literal[tuple(member.value for member in origin)]  # type: ignore[valid-type,var-annotated]
        return origin(convert(getattr(value, "value", value), choices, base))
    expected = {bool: "true or false", str: "text", type(None): "null"}.get(origin)
    if expected and not isinstance(value, origin):
        raise InputError(f"must be {expected}, got {value!r}")
    return value


def _convert_union(value: Any, options: tuple[Any, ...], base: Path) -> Any:
    problems = []
    for option in sorted(options, key=lambda option: option is not type(value)):
        try:
            return convert(value, option, base)
        except InputError as error:
            problems.append(error)
    raise problems[0]


def _convert_items(value: Any, hints: tuple[Any, ...], base: Path) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"must be a list, got {value!r}")
    if not hints or hints[-1] is ...:
        hints = (hints[0] if len(hints) == 2 else Any,) * len(value)
    if len(hints) != len(value):
        raise InputError(f"must be a list of {len(hints)} values, got {value!r}")
    return [convert(item, hint, base) for item, hint in zip(value, hints, strict=True)]
