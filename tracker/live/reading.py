"""Brings one view up to date: on the hub's thread while that is quick, and on another while it is not."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from typing import Any, Protocol

from django.db import connection

from tracker.access import Access
from tracker.common.errors import Unavailable
from tracker.live.round import Round
from tracker.queries import lists, patience
from tracker.queries.filters import ItemFilter

CLOCK_STEP = timedelta(seconds=5)
# How long a view stays off the hub's thread after a slow read.
SLOW_SECONDS = 30

_aside = ThreadPoolExecutor(2, thread_name_prefix="live-slow")


class View(Protocol):
    @property
    def wanted(self) -> ItemFilter: ...

    def notice(self, changed: frozenset[int]) -> None:
        """Told of every change, even while the socket cannot be written to."""

    def frames(self, round_: Round, access: Access) -> list[str]:
        """What brings the client up to date, or nearer to that. After `patience.Postponed` it is asked again."""

    def continue_from(self, previous: Any) -> None:
        """Called when this view replaces another on the same socket."""


class Reading:
    """While a job runs, the view belongs to that job's thread."""

    def __init__(self, view: View, round_: Round) -> None:
        self._view, self._true_at = view, round_.at
        self._job: Future[tuple[list[str], float]] | None = None
        self._job_sees: frozenset[int] = frozenset()
        self._missed: set[int] = set()
        self._slow_until = self._rests_until = 0.0

    def hand_over(self, view: View) -> None:
        if self._job:
            # What it works out is never sent, so the next view cannot build on this one.
            self._job.cancel()
        else:
            view.continue_from(self._view)

    def frames(self, round_: Round, access: Access, *, may_send: bool) -> list[str]:
        if self._job:
            self._missed |= round_.changed
            return self._collect(self._job, round_, access) if self._job.done() else []
        self._view.notice(round_.changed)
        if not may_send:
            return []
        if time.monotonic() >= self._slow_until:
            try:
                with patience.at_most(round_.patience):
                    return self._read(round_, access)
            except patience.Postponed:
                # However many slow views turn up together, they cost the round less than two waits.
                round_.patience /= 2
                self._slow_until = time.monotonic() + SLOW_SECONDS
        elif time.monotonic() < self._rests_until:
            return []
        self._job_sees = access.audiences
        self._job = _aside.submit(self._read_aside, Round(frozenset(), round_.catalog), access)
        return []

    def _read(self, round_: Round, access: Access) -> list[str]:
        wanted, since = self._view.wanted, self._true_at
        if wanted.search.moving and round_.at >= since + CLOCK_STEP:
            key = "crossed", wanted.sight(access), since
            self._view.notice(round_.once(key, lambda: lists.crossed(access, wanted, since, round_.at)))
            self._true_at = round_.at
        return self._view.frames(round_, access)

    def _read_aside(self, round_: Round, access: Access) -> tuple[list[str], float]:
        started = time.monotonic()
        try:
            return self._read(round_, access), time.monotonic() - started
        finally:
            connection.close()

    def _collect(self, job: Future[tuple[list[str], float]], round_: Round, access: Access) -> list[str]:
        frames, took = job.result()
        if not self._job_sees <= access.audiences:
            raise Unavailable("What you may see has changed. Connect again.")
        self._view.notice(frozenset(self._missed))
        self._job, self._missed = None, set()
        self._rests_until = time.monotonic() + took
        if took > round_.patience:
            self._slow_until = time.monotonic() + SLOW_SECONDS
        return frames
