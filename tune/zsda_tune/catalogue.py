"""The built-in methods and their parameters."""

import contextlib
import hashlib
import importlib
import json
from pathlib import Path
from typing import Any

import platformdirs

import zsda
from zsda import methods


def catalogue() -> dict[str, dict[str, Any]]:
    """Cached under a digest of the code, since reading it from the stages means importing torch."""
    code = b"".join(path.read_bytes() for path in sorted(Path(zsda.__file__).parent.rglob("*.py")))
    digest, cache = hashlib.sha256(code).hexdigest(), platformdirs.user_cache_path("zsda") / "methods.json"
    with contextlib.suppress(OSError, ValueError, KeyError):
        return json.loads(cache.read_bytes())[digest]
    described = {name: _describe(name) for name in methods.names()}
    with contextlib.suppress(OSError):
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps({digest: described}))
    return described


def _describe(method: str) -> dict[str, Any]:
    from zsda.pipeline.stage import parameters
    from zsda.stages.assessment import JUDGES

    module = importlib.import_module(f"{methods.__name__}.{method}")
    stages = {name: parameters(stage) for name, stage in module.build().items() if name not in JUDGES}
    values = {f"{name}.{field}": value for name, fields in stages.items() for field, value in fields.items()}
    return {"summary": (module.__doc__ or "\n").splitlines()[0], "parameters": values}
