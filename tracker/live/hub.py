"""The loop that serves all of a process's sockets, for as long as it has any.

It polls. NOTIFY would make every writer take a lock that spans the cluster, and a wake-up can still be lost.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from tracker.actions import pulses
from tracker.common.errors import Refusal
from tracker.common.web import as_refusal
from tracker.live.follower import Follower
from tracker.live.lag import Lag
from tracker.live.viewer import Viewer
from tracker.models.pulses import Pulse

logger = logging.getLogger(__name__)

Deliver = Callable[[list[str] | Refusal], None]

POLL_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 1


class Hub:
    def __init__(self) -> None:
        self._viewers: dict[Viewer, Deliver] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="live")
        self._task: asyncio.Task[None] | None = None
        self._lag = Lag()

    def join(self, viewer: Viewer, deliver: Deliver) -> None:
        self._viewers[viewer] = deliver
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())

    def leave(self, viewer: Viewer) -> None:
        self._viewers.pop(viewer, None)

    def pulse(self) -> None:
        """Called from another thread, so that it still tells of a loop that hangs."""
        pulses.note_alive(Pulse.Role.WEB, sockets=len(self._viewers), lag=self._lag.take())

    async def _run(self) -> None:
        loop, follower = asyncio.get_running_loop(), Follower()
        self._lag.begin()
        while self._viewers:
            started = time.monotonic()
            results = await loop.run_in_executor(self._thread, _turn, follower, list(self._viewers))
            for viewer, result in (results or {}).items():
                if deliver := self._viewers.get(viewer):
                    deliver(result)
            if results is not None and not follower.is_behind:
                self._lag.caught_up(started)
            # Pausing as long as a turn took leaves half of a busy process to its requests.
            pause = LONGEST_PAUSE_SECONDS if results is None else time.monotonic() - started
            await asyncio.sleep(min(max(pause, POLL_SECONDS), LONGEST_PAUSE_SECONDS))
        self._lag.end()


def _turn(follower: Follower, viewers: list[Viewer]) -> dict[Viewer, list[str] | Refusal] | None:
    try:
        return follower.turn(viewers)
    except Exception as error:
        if not as_refusal(error):
            logger.exception("Following the feed failed.")
        connection.close()
        return None


hub = Hub()
