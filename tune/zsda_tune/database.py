"""The Optuna database: connecting, finding studies, and letting one driver at a time write to each."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import optuna
import sqlalchemy
from optuna.storages import RDBStorage
from optuna.study._frozen import FrozenStudy

from zsda.errors import InputError
from zsda_tune.home import Home, redact, sqlite_url
from zsda_tune.trial_table import ATTRIBUTE

FORMAT = 1


class Database:
    def __init__(self, home: Home) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.home = home
        try:
            self.url = sqlalchemy.make_url(home.storage or sqlite_url(home.optuna_file))
        except (sqlalchemy.exc.ArgumentError, ValueError):
            raise InputError("--storage must be a URL, such as postgresql://USER:PASSWORD@HOST/NAME") from None
        self.file = Path(self.url.database or "").absolute() if self.url.get_backend_name() == "sqlite" else None
        self._storage: RDBStorage | None = None

    @property
    def storage(self) -> RDBStorage:
        """Creates the database if there is none."""
        if self._storage is None:
            settings: dict[str, object] = {"pool_pre_ping": True}
            try:
                if self.file:
                    self.file.parent.mkdir(parents=True, exist_ok=True)
                    settings = {"connect_args": {"timeout": 120}}
                with self.lock("", wait=120):  # two processes must not both lay out the tables
                    self._storage = RDBStorage(self.url.render_as_string(hide_password=False), settings)
            except (sqlalchemy.exc.SQLAlchemyError, ImportError, RuntimeError) as error:
                cause = str(error.__cause__ or error).splitlines()[0]
                raise InputError(redact(f"cannot open the study database {self.url}: {cause}")) from None
        return self._storage

    def studies(self) -> dict[str, list[FrozenStudy]]:
        """For each name, its Optuna studies from old to new. The last is the record; others are leftovers."""
        found: dict[str, list[FrozenStudy]] = {}
        if self.file is None or self.file.exists():
            for study in sorted(self.storage.get_all_studies(), key=lambda study: study._study_id):
                if meta := study.user_attrs.get(ATTRIBUTE):
                    found.setdefault(meta["name"], []).append(study)
        return found

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[bool]:
        """Holds the name's lock if it can be had. It ends with its process, however that dies."""
        digest = hashlib.sha256(name.encode()).digest()
        if self.url.get_backend_name() == "postgresql":
            with self._advisory_lock(int.from_bytes(digest[:7]), wait) as held:
                yield held
            return
        folder = self.file.parent if self.file else self.home.folder
        lock = filelock.FileLock(folder / "locks" / f"{digest[:12].hex()}.lock")
        try:
            lock.acquire(timeout=wait)
        except filelock.Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    @contextmanager
    def _advisory_lock(self, number: int, wait: float) -> Iterator[bool]:
        engine = sqlalchemy.create_engine(self.url, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"SET lock_timeout = {max(1, int(1000 * wait))}")
            try:
                connection.exec_driver_sql(f"SELECT pg_advisory_lock({number})")
                held = True
            except sqlalchemy.exc.OperationalError:
                held = False
            yield held

    @contextmanager
    def exclusive(self, name: str) -> Iterator[None]:
        with self.lock(name, wait=3) as held:  # a reader may be holding it for an instant
            if not held:
                raise InputError(f"the study {name} is running in another process; wait for it, or stop it")
            yield

    def is_running(self, name: str) -> bool:
        with self.lock(name) as held:
            return not held
