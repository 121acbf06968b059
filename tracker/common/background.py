"""Work that the worker does by itself. What is pending is always rows, so a tick that is lost costs nothing."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from celery import shared_task
from django.db import connection

logger = logging.getLogger(__name__)

TICK_SECONDS = 1
_QUICK_SECONDS = 0.03


@dataclass
class Runs:
    """How a sweep has fared in this process. The times are monotonic."""

    every: int
    ran_at: float | None = None
    failed_at: float | None = None
    error: str = ""
    due_at: float = 0

    def fail(self, error: Exception) -> None:
        # Only its kind, since the message may quote anything.
        self.error, self.failed_at = type(error).__name__, time.monotonic()


sweeps: dict[str, Runs] = {}
_jobs: dict[str, Callable[[], None]] = {}
_running: ContextVar[Runs | None] = ContextVar("running", default=None)


def sweep(seconds: int) -> Callable[[Callable[[], None]], Any]:
    """Makes a Celery task that `tick` runs this often. It must be safe to repeat, to skip, and to run twice at once."""

    def register(function: Callable[[], None]) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        short = name.removeprefix("tracker.tasks.")
        sweeps[short] = Runs(seconds)
        _jobs[short] = _noting(sweeps[short], function)
        return shared_task(name=name, ignore_result=True)(_jobs[short])

    return register


@shared_task(ignore_result=True)
def tick() -> None:
    """Starts the sweeps that are due. A message for each would cost more than most of them do."""
    now = time.monotonic()
    for name, runs in sorted(sweeps.items(), key=lambda each: each[1].every):
        if now >= runs.due_at and (started := _sweepers.start(name, _jobs[name])):
            # Half a tick early, or the tick that it is meant for would miss it by a hair.
            runs.due_at = now + runs.every - TICK_SECONDS / 2
            # Those with nothing to do then follow each other on one thread, and one connection.
            wait([started], _QUICK_SECONDS)


def _noting(runs: Runs, function: Callable[[], None]) -> Callable[[], None]:
    @wraps(function)
    def run() -> None:
        outer = _running.set(runs)
        try:
            function()
        except Exception as error:
            runs.fail(error)
            raise
        finally:
            _running.reset(outer)
        runs.ran_at = time.monotonic()

    return run


class Lanes:
    """Threads for work that must hold up no other. In one process, a key has one job at a time."""

    def __init__(self, name: str, threads: int, *, stay_connected: bool = False) -> None:
        """A new connection costs PostgreSQL more than a short job does. An old one keeps the memory of a long job."""
        self._name, self._threads = name, ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._stay_connected = stay_connected
        self._busy: set[Hashable] = set()
        self._choosing = threading.Lock()

    def start(self, key: Hashable, job: Callable[[], object]) -> Future[None] | None:
        """Does nothing while a job for that key waits or runs."""
        with self._choosing:
            if key in self._busy:
                return None
            self._busy.add(key)
            return self._threads.submit(self._run, key, job, _running.get())

    def _run(self, key: Hashable, job: Callable[[], object], started_by: Runs | None) -> None:
        try:
            # Has the connection checked before its next use, since the database may have restarted.
            connection.close_if_unusable_or_obsolete()
            job()
        except Exception as error:
            if started_by:
                started_by.fail(error)
            logger.exception("The %s of %s was interrupted", self._name, key)
            # It may have been left with a lock.
            connection.close()
        finally:
            self._busy.discard(key)
            if not self._stay_connected:
                connection.close()


_sweepers = Lanes("sweep", 8, stay_connected=True)
