"""Children that begin as copies of the supervisor. The product is then imported once, and its memory is shared."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from config.embedded import child

# None of these may start a thread or open a connection while it is imported. Plug-ins are loaded later.
_SHARED = (
    "config.asgi",
    "config.urls",
    "config.embedded.preparation",
    "uvicorn",
    "celery.bin.celery",
    "celery.apps.worker",
    "config.broker",
)


def is_possible() -> bool:
    """macOS's own libraries do not survive a fork. Settings that are loaded already may be of another home."""
    return sys.platform == "linux" and "config.environment" not in sys.modules


def load(environment: Mapping[str, str]) -> None:
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
    gc.disable()
    for name in _SHARED:
        import_module(name)
    # The collector writes to every object that it looks at, which would give each child a copy of them all.
    gc.freeze()
    gc.enable()


class Fork:
    """Answers as `subprocess.Popen` does."""

    stdin = None

    def __init__(self, arguments: Sequence[str]) -> None:
        self._process = multiprocessing.get_context("fork").Process(target=_begin, args=[arguments])
        self._process.start()
        assert self._process.pid
        self.pid = self._process.pid

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (status := self.poll()) is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout or 0)
        return status

    def terminate(self) -> None:
        self._process.terminate()


def _begin(arguments: Sequence[str]) -> None:
    os.setsid()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    # All have the supervisor's command line, so `top` and `ps -e` tell them apart by this.
    with suppress(OSError):
        Path("/proc/self/comm").write_text(arguments[0])
    supervisor = multiprocessing.parent_process()
    assert supervisor
    child.main(arguments, supervisor.join)
