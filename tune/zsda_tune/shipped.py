"""The sweeps that run by name."""

from pathlib import Path


def shipped() -> dict[str, Path]:
    """A wheel has them inside the package, a checkout at its top."""
    package = Path(__file__).parent
    folder = package / "search_spaces" if (package / "search_spaces").is_dir() else package.parents[1] / "search_spaces"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
