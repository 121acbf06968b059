"""Let concurrent callers share one run of a function, and so one commit."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class _Round(Generic[T]):
    def __init__(self) -> None:
        self.work: list[T] = []
        self.done = threading.Event()
        self.error: BaseException | None = None


class SharedRun(Generic[T]):
    """While one round runs, callers gather in the next. Its first caller runs it; nobody waits for company."""

    def __init__(self, function: Callable[[list[T]], None]) -> None:
        self._function = function
        self._gathering: _Round[T] | None = None
        self._joining = threading.Lock()
        self._running = threading.Lock()

    def __call__(self, work: list[T]) -> None:
        with self._joining:
            leads = self._gathering is None
            joined = self._gathering = self._gathering or _Round()
            joined.work += work
        if leads:
            self._lead(joined)
        joined.done.wait()
        if joined.error is not None:
            raise joined.error

    def _lead(self, round_: _Round[T]) -> None:
        with self._running:
            with self._joining:
                self._gathering = None
            try:
                self._function(round_.work)
            except BaseException as error:
                round_.error = error
            finally:
                round_.done.set()
