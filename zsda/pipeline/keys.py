"""A stage's key: a digest of everything that its result depends on."""

import dataclasses
import enum
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zsda.errors import InputError
from zsda.pipeline.code import Source, fingerprint
from zsda.pipeline.files import Files
from zsda.pipeline.stage import Stage


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Keys:
    """Makes keys, and remembers the digests of code and files for as long as it lives."""

    def __init__(self, local: Mapping[str, Source] | None = None) -> None:
        self.local = local or {}
        self._code: dict[tuple[str, str], str] = {}
        self._content: dict[tuple[Path, int], str] = {}
        self.files: dict[str, Files] = {}
        """All that has counted in a key so far, by digest."""
        self._data: dict[int, tuple[Stage, Any, str]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_data": {}}

    def code(self, stage: Stage) -> str:
        kind = type(stage)
        name = (kind.__module__, kind.__qualname__)
        if name not in self._code:
            self._code[name] = fingerprint(kind, self.local)
        return self._code[name]

    def fields(self, stage: Stage, is_data: bool) -> tuple[Any, str]:
        """The stage's fields as JSON, and their digest. A data stage's may list every image, so they are kept."""
        if id(stage) in self._data:
            return self._data[id(stage)][1:]
        fields = self.plain(stage)
        digest = digest_of(fields)
        if is_data:
            self._data[id(stage)] = stage, fields, digest
        return fields, digest

    def key(self, name: str, stage: Stage, fields: str, inputs: Mapping[str, str], seed: int, precision: str) -> str:
        setting = [seed, precision] if getattr(stage, "seeded", True) else None
        return digest_of([name, self.code(stage), fields, dict(inputs), setting])

    def plain(self, value: Any) -> Any:
        """`value` as JSON, with each path replaced by a digest of its content."""
        if isinstance(value, enum.Enum):
            return self.plain(value.value)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, Path | Files):
            return {"content": self.content(value)}
        if isinstance(value, tuple | list):
            return [self.plain(item) for item in value]
        if isinstance(value, Mapping):
            return [[self.plain(k), self.plain(v)] for k, v in value.items()]
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {f.name: self.plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
            return {type(value).__qualname__: fields}
        raise InputError(
            f"a stage's field holds a {type(value).__name__}, which cannot be part of a key; "
            "use numbers, text, paths, and lists, dicts or dataclasses of those"
        )

    def content(self, value: Path | Files) -> str:
        known = (value, 0) if isinstance(value, Path) else (value.root, _listing(value))
        if known not in self._content:
            files = Files.at(value) if isinstance(value, Path) else value
            self._content[known] = files.digest()
            self.files[self._content[known]] = files
        return self._content[known]


def _listing(files: Files) -> int:
    """Names a listing the same way in every process, which `hash` does not."""
    return int.from_bytes(hashlib.sha256("\0".join(files.names).encode(errors="replace")).digest())
