"""The code that a stage depends on: found by following imports, and reduced to a fingerprint."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from zsda.errors import InputError

# A module that uses one of these can reach a class without naming it.
_REFLECTION = {"globals", "vars", "eval", "exec", "modules", "__subclasses__", "__main__", "__name__"}
ANY_MODULE = "*"


@dataclass(frozen=True)
class Source:
    """The text of one module."""

    path: str
    text: str

    @classmethod
    def read(cls, path: str | Path) -> "Source":
        return cls(str(path), importlib.util.decode_source(Path(path).read_bytes()))

    @property
    def is_package(self) -> bool:
        return Path(self.path).name == "__init__.py"


def find_source(name: str, folders: Iterable[str]) -> Source | None:
    """The module `name` below one of `folders`, without importing anything."""
    for folder in folders:
        stem = Path(folder, *name.split("."))
        for path in (stem / "__init__.py", stem.with_name(stem.name + ".py")):
            if path.is_file():
                return Source.read(path)
    return None


@cache
def _installed(name: str) -> Source | None:
    """Read once, because an imported module does not change when its file does."""
    top = sys.modules.get(name.partition(".")[0])
    folders = getattr(top, "__path__", None) or [getattr(top, "__file__", None) or "."]
    return find_source(name, [str(Path(folder).parent) for folder in folders])


def _parse(source: Source) -> ast.Module:
    try:
        tree = ast.parse(source.text, source.path)
    except SyntaxError as error:
        raise InputError(f"{source.path}, line {error.lineno}: {error.msg}") from None
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    return tree


def _mentioned(name: str, source: Source) -> Iterator[str]:
    package = name if source.is_package else name.rpartition(".")[0]
    for node in ast.walk(_parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and {"import_module", "__import__"} & _names(node.func):
            literal = getattr(node.args[0], "value", None) if node.args else None
            yield literal if isinstance(literal, str) and not literal.startswith(".") else ANY_MODULE


@lru_cache(maxsize=1024)
def _imports(name: str, source: Source) -> frozenset[str]:
    """Every name that may be a module which this one imports, with the packages above each."""
    dotted = [mention.split(".") for mention in (name, *_mentioned(name, source))]
    names = {".".join(parts[:end]) for parts in dotted for end in range(1, len(parts) + 1)}
    if not any(parts[0] == "zsda" and len(parts) <= 2 for parts in dotted[1:]):
        names.discard("zsda")  # its __init__ only names things, and would tie every stage to all of them
    return frozenset(names - {name})


def closure(
    name: str, find: Callable[[str], Source | None], everything: Callable[[], Iterable[str]]
) -> dict[str, Source]:
    """`name` and all that it imports, among the modules that `find` knows.

    An import of a computed name may reach any module, so it brings in `everything()`.
    """
    found: dict[str, Source] = {}
    seen, pending = set(), [name]
    while pending:
        if (module := pending.pop()) in seen:
            continue
        seen.add(module)
        if module == ANY_MODULE:
            pending.extend(everything())
        elif source := find(module):
            found[module] = source
            pending.extend(_imports(module, source))
    return found


def _names(node: ast.AST) -> set[str]:
    words = (getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(node))
    return {word for word in words if word}


def _is_stage_class(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.ClassDef)
        and [("dataclass" in _names(d)) for d in node.decorator_list] == [True]
        and any(isinstance(s, ast.FunctionDef) and s.name == "run" for s in node.body)
    )


def _without_other_stages(tree: ast.Module, own: str) -> list[ast.stmt]:
    """Drops the stage classes that `own` cannot reach, so that stages can share a file but not a fate."""
    code = [s for s in tree.body if not (isinstance(s, ast.If) and "__name__" in _names(s.test))]
    if any(_REFLECTION & _names(s) for s in code):
        return tree.body
    dormant = [s for s in tree.body if _is_stage_class(s) or (type(s) is ast.FunctionDef and not s.decorator_list)]
    reached = {own}.union(*(_names(s) for s in code if s not in dormant))
    while woken := [s for s in dormant if getattr(s, "name", None) in reached]:
        dormant = [s for s in dormant if s not in woken]
        reached.update(*map(_names, woken))
    return [s for s in tree.body if not (s in dormant and _is_stage_class(s))]


@lru_cache(maxsize=1024)
def _digest(source: Source, only_stage: str | None) -> str:
    tree = _parse(source)
    if only_stage:
        tree.body = _without_other_stages(tree, only_stage)
    # Unlike ast.dump, the unparsed text is the same in every Python version.
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest()


def fingerprint(kind: type, local: Mapping[str, Source]) -> str:
    """A digest of the class's module and what it imports from `zsda`, its own package or `local`."""
    own = kind.__module__
    packages = {"zsda", own.partition(".")[0]} - set(local)

    def find(name: str) -> Source | None:
        return local.get(name) or (_installed(name) if name.partition(".")[0] in packages else None)

    modules = closure(own, find, local.keys)
    if own not in modules:
        raise InputError(f"stage class {kind.__name__} must be defined in a .py file that can be imported")
    imported_back = any(own in _imports(name, source) for name, source in modules.items())
    stage = None if imported_back else kind.__qualname__.partition(".")[0]
    digests = [f"{name}:{_digest(modules[name], stage if name == own else None)}" for name in sorted(modules)]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()
