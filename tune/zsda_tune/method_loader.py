"""Finds a method by name, and builds its stages."""

import importlib
import inspect
import sys
import sysconfig
import traceback
from pathlib import Path

from zsda import methods
from zsda.errors import InputError, suggest
from zsda.pipeline.code import Source
from zsda.pipeline.local_code import snapshot
from zsda.pipeline.stage import Stage, check_stage


def local_sources(method: str, base: Path) -> dict[str, Source]:
    """A user's modules: those beside the sweep file or else on the path, but not installed packages."""
    module, colon, _ = method.partition(":")
    installed = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]
    on_path = [Path(entry).absolute() for entry in sys.path]
    for folder in [base, *(p for p in on_path if not any(map(p.is_relative_to, installed)))] if colon else []:
        if module in (sources := snapshot(module, folder)):
            return sources
    return {}


def build_stages(method: str, features: bool) -> dict[str, Stage]:
    module_name, colon, function = method.partition(":")
    if not colon:
        if method not in methods.names():
            raise InputError(f"no method {method}. {suggest(method, methods.names())} Your own is MODULE:FUNCTION.")
        module_name, function = f"{methods.__name__}.{method}", "build"
    try:
        module = importlib.import_module(module_name)
        if not callable(build := getattr(module, function, None)):
            raise InputError(f"{module_name} has no function {function}")
        stages = build(features=features) if "features" in inspect.signature(build).parameters else build()
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise InputError(f"no module {module_name} beside the sweep file or installed") from None
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})") from error
    if not isinstance(stages, dict) or not stages:
        raise InputError(f"{function}() must return a dict of name to stage, got {stages!r:.80}")
    for name, stage in stages.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f"the stage name {name!r} must be a Python identifier")
        check_stage(name, stage)
    return stages
