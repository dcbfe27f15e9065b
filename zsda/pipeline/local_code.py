"""A user's modules, read once as text and imported from that text.

The key and the running code then come from the same characters, whatever is edited meanwhile or was
imported before, and the text can travel to a worker that has no copy of the files.
"""

import linecache
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from zsda.pipeline.code import Source, closure, find_source

_NEVER_LOCAL = {"zsda", "zsda_tune", *sys.stdlib_module_names}


def snapshot(module: str, folder: Path) -> dict[str, Source]:
    """`module` and what it imports from `folder`; empty if it is not there."""

    def find(name: str) -> Source | None:
        return None if name.partition(".")[0] in _NEVER_LOCAL else find_source(name, [str(folder)])

    def everything() -> Iterator[str]:
        for pattern in ("*.py", "*/*.py"):
            for path in folder.glob(pattern):
                parts = path.relative_to(folder).with_suffix("").parts
                if all(part.isidentifier() for part in parts):
                    yield ".".join(parts).removesuffix(".__init__")

    return closure(module, find, everything)


class _Importer:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.sources = sources
        self.packages = {name.rsplit(".", n)[0] for name in sources for n in range(1, name.count(".") + 1)}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if source := self.sources.get(name):
            spec = ModuleSpec(name, self, origin=source.path, is_package=source.is_package)  # type: ignore[arg-type]
            spec.has_location = True
            return spec
        return ModuleSpec(name, None, is_package=True) if name in self.packages else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        linecache.cache[source.path] = (len(source.text), None, source.text.splitlines(True), source.path)
        exec(compile(source.text, source.path, "exec", dont_inherit=True), module.__dict__)


@contextmanager
def importable(sources: Mapping[str, Source]) -> Iterator[None]:
    """Within the block, these modules import afresh; afterwards nothing of them stays."""
    importer = _Importer(sources)
    names = {*sources, *importer.packages}
    shadowed = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.meta_path.insert(0, importer)
    try:
        yield
    finally:
        sys.meta_path.remove(importer)
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(shadowed)
