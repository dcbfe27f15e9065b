"""One method a file. Each has a `build` that returns its stages by name."""

import pkgutil

DEFAULT = "translate"


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))
