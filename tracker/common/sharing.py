"""Let concurrent callers share one run of a function, and so one commit."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class _Round(Generic[T]):
    def __init__(self) -> None:
        self.work: list[T] = []
        self.callers = 0
        self.done = threading.Event()
        self.error: BaseException | None = None


class SharedRun(Generic[T]):
    """While one round runs, callers gather in the next, and its first caller runs it.

    Busy senders come straight back. So a round waits, for at most `patience` seconds, for as many callers as there
    were when the last one ended. Otherwise they would fall into two halves that take turns. A lone sender never waits.
    """

    def __init__(self, function: Callable[[list[T]], None], patience: float = 0) -> None:
        self._function, self._patience = function, patience
        self._gathering: _Round[T] | None = None
        self._expected = 0
        self._joining = threading.Condition(threading.Lock())
        self._running = threading.Lock()

    def __call__(self, work: list[T]) -> None:
        with self._joining:
            leads = self._gathering is None
            joined = self._gathering = self._gathering or _Round()
            joined.work += work
            joined.callers += 1
            if joined.callers == self._expected:
                self._joining.notify()
        if leads:
            self._lead(joined)
        joined.done.wait()
        if joined.error is not None:
            raise joined.error

    def _lead(self, round_: _Round[T]) -> None:
        with self._running:
            with self._joining:
                self._joining.wait_for(lambda: round_.callers >= self._expected, self._patience)
                self._gathering = None
            try:
                self._function(round_.work)
            except BaseException as error:
                round_.error = error
            finally:
                with self._joining:
                    self._expected = round_.callers + (self._gathering.callers if self._gathering else 0)
                round_.done.set()
