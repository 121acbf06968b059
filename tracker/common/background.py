"""Work that the worker does by itself. What is pending is always rows, so a tick that is lost costs nothing."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from celery import current_app, shared_task
from django.db import connection

logger = logging.getLogger(__name__)


@dataclass
class Runs:
    """How a sweep has fared in this process. The times are monotonic."""

    every: int
    ran_at: float | None = None
    failed_at: float | None = None
    error: str = ""

    def fail(self, error: Exception) -> None:
        # Only its kind, since the message may quote anything.
        self.error, self.failed_at = type(error).__name__, time.monotonic()


sweeps: dict[str, Runs] = {}
_running: ContextVar[Runs | None] = ContextVar("running", default=None)


def sweep(seconds: int) -> Callable[[Callable[[], None]], Any]:
    """Makes a Celery task that beat runs this often. It must be safe to repeat, to skip, and to run twice at once."""

    def register(function: Callable[[], None]) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        # One that has not started when the next is due is dropped, so none pile up while the worker is away.
        entry = {"task": name, "schedule": seconds, "options": {"expire_seconds": seconds}}
        current_app.conf.beat_schedule[name.removeprefix("tracker.tasks.")] = entry
        runs = sweeps[name.removeprefix("tracker.tasks.")] = Runs(seconds)
        return shared_task(name=name, ignore_result=True)(_noting(runs, function))

    return register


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
    """Threads for slow work, which then holds up none of Celery's. In one process, a key has one job at a time."""

    def __init__(self, name: str, threads: int) -> None:
        self._name, self._threads = name, ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._busy: set[Hashable] = set()
        self._choosing = threading.Lock()

    def start(self, key: Hashable, job: Callable[[], object]) -> None:
        """Does nothing while a job for that key waits or runs."""
        with self._choosing:
            if key not in self._busy:
                self._busy.add(key)
                self._threads.submit(self._run, key, job, _running.get())

    def _run(self, key: Hashable, job: Callable[[], object], started_by: Runs | None) -> None:
        try:
            job()
        except Exception as error:
            if started_by:
                started_by.fail(error)
            logger.exception("The %s of %s was interrupted", self._name, key)
        finally:
            self._busy.discard(key)
            connection.close()
