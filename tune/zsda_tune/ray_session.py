"""Starts Ray on this machine, on loopback and with no outside contact, or joins a cluster."""

import gc
import logging
import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import zsda
from zsda.errors import InputError
from zsda_tune.interrupts import ctrl_c_deferred
from zsda_tune.watchdog import watching

_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    # The study is the record, so Tune's own files, snapshots and signal handling would only cost time.
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000000",
}
_LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds to loopback, on every system
    "RAY_worker_niceness": "0",  # at Ray's 15, any other busy process starves the trials
    "RAY_AUTH_MODE": "token",
    # One for the process: Ray reads its token once.
    "RAY_AUTH_TOKEN": os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32),
}
OBJECT_STORE_BYTES = 500_000_000  # it holds the plan; results go through the store


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Tune leaves object references in cycles. If another thread frees one while Ray shuts down, the process dies."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def session(address: str | None) -> Iterator[None]:
    """Ray, for the block. A session that the caller has already opened is used as it is."""
    with (
        _environment(_ALWAYS | ({} if address else _LOCAL)),
        ExitStack() as afterwards,
    ):
        import ray  # reads some of the settings above as it is imported

        if ray.is_initialized():
            yield
            return
        in_job = "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ  # the job has brought the code already
        quiet: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
        try:
            if address:
                try:
                    ray.init(address, runtime_env=None if in_job else shipped_code(), **quiet)
                except (ConnectionError, ValueError) as error:
                    raise InputError(f"cannot reach Ray at {address}: {error}") from None
            else:
                afterwards.enter_context(watching(scratch := tempfile.mkdtemp(prefix="zsda-")))
                # Ray's head asks the clouds' metadata addresses where it is, unless its HOME has this file.
                Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
                private = {"HOME": scratch, "USERPROFILE": scratch, "PYTHONUSERBASE": _user_base()}
                with _environment(private), ctrl_c_deferred():
                    ray.init(
                        "local",
                        num_cpus=cores(),
                        include_dashboard=False,
                        object_store_memory=OBJECT_STORE_BYTES,
                        **quiet,
                    )
            yield
        finally:
            with _collector_paused():
                ray.shutdown()


def shipped_code() -> dict[str, Any]:
    """A runtime environment with this machine's zsda, so that a cluster runs the code that made the keys."""
    return {
        "py_modules": [str(Path(zsda.__file__).parent), str(Path(__file__).parent)],
        "excludes": ["__pycache__"],
    }


def _user_base() -> str:
    """Packages installed with `pip --user` must still be found under another HOME."""
    import site

    return site.getuserbase()


def real_home() -> dict[str, str]:
    """What trial code on this machine gets back."""
    return {name: os.environ[name] for name in ("HOME", "USERPROFILE") if name in os.environ}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
