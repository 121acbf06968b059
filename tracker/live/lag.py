"""How long a change has lately waited, between its commit and its frames."""

import time


class Lag:
    """A change may be committed just after a turn has read the feed, and then waits for the end of the next."""

    def __init__(self) -> None:
        self._read_all_at: float | None = None
        self._worst = 0.0

    def begin(self) -> None:
        self._read_all_at = time.monotonic()

    def end(self) -> None:
        """Without sockets, nothing waits."""
        self._read_all_at = None

    def caught_up(self, turn_started: float) -> None:
        """A turn has handed on all that was committed when it started."""
        self._worst = self._worst_until_now()
        self._read_all_at = turn_started

    def take(self) -> float:
        """The worst since the last call, in seconds. It keeps growing while turns hang or fail."""
        worst, self._worst = self._worst_until_now(), 0.0
        return worst

    def _worst_until_now(self) -> float:
        since = self._read_all_at
        return self._worst if since is None else max(self._worst, time.monotonic() - since)
