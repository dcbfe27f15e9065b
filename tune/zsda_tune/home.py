"""Where state and data live."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import platformdirs

from zsda.errors import InputError

Location = str | os.PathLike[str] | None


class Places(TypedDict, total=False):
    """The keyword arguments for `--home`, `--data`, `--store` and `--storage`."""

    home: Location
    data: Location
    store: Location
    storage: str | None


def redact(text: str) -> str:
    """Hides the passwords in any URLs."""
    text = re.sub(r"(://[^/\s:@]*:)\S*@", r"\1***@", text)
    return re.sub(r"(?i)([?&][\w-]*(?:password|secret|token)[\w-]*=)[^&\s]*", r"\1***", text)


def sqlite_url(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path)).render_as_string()


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(Path(path).expanduser()))


def check_folder(folder: Path, role: str = "") -> None:
    """It need not exist yet, but no file may stand in its way."""
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"{role}{folder} is not a folder")


@dataclass(frozen=True)
class Home:
    folder: Path
    data: Path
    store: str
    storage: str | None
    """The Optuna database's URL, if it is not the home's own."""
    tracking: str | None
    """MLflow's URI, if it is not the home's own."""

    @classmethod
    def locate(
        cls, home: Location = None, data: Location = None, store: Location = None, storage: str | None = None
    ) -> "Home":
        """Each from its argument, else from the environment, else the default."""
        folder = _absolute(home or os.environ.get("ZSDA_HOME") or "mlruns")
        check_folder(folder, "the home ")
        uri = str(store or os.environ.get("ZSDA_STORE") or folder / "store")
        return cls(
            folder,
            _absolute(data or os.environ.get("ZSDA_DATA") or platformdirs.user_cache_dir("zsda")),
            uri if "://" in uri else str(_absolute(uri)),
            storage or os.environ.get("ZSDA_STORAGE") or None,
            os.environ.get("MLFLOW_TRACKING_URI") or None,
        )

    @property
    def optuna_file(self) -> Path:
        return self.folder / "optuna.db"

    @property
    def mlflow_file(self) -> Path:
        return self.folder / "mlflow.db"

    @property
    def tracking_uri(self) -> str:
        return self.tracking or sqlite_url(self.mlflow_file)
