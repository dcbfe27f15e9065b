"""Sizes a method's stages for a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zsda.pipeline.stage import Stage, configure, parameters


def tuned(
    stages: Mapping[str, Stage], preset: str, features: bool, values: Mapping[str, Any], base: Path
) -> dict[str, Stage]:
    """The stages with their presets, and over those `values`, which are named STAGE.FIELD."""
    found = {}
    for name, stage in stages.items():
        presets = getattr(stage, "presets", {})
        own = (presets.get("features", {}) if features else {}) | presets.get(preset, {})
        own |= {f: values[f"{name}.{f}"] for f in parameters(stage) if f"{name}.{f}" in values}
        found[name] = configure(name, stage, own, base)
    return found
