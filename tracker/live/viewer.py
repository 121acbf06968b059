"""One socket, as the hub sees it."""

from collections import deque
from typing import Any, NamedTuple, Protocol

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated
from tracker.live.round import Round


class View(Protocol):
    def notice(self, changed: frozenset[int]) -> None:
        """Called every round, even while the socket cannot be written to."""

    def frames(self, round_: Round, access: Access) -> list[str]:
        """What brings the client up to date, or nearer to that."""

    def continue_from(self, previous: Any) -> None:
        """Called when this view replaces another on the same socket."""


class SignIn(NamedTuple):
    session_key: str
    password_hash: str


class Viewer:
    """The socket's side appends to `requested` and clears `is_busy`. All else belongs to the hub's thread."""

    def __init__(self, actor: Actor, sign_in: SignIn | None = None) -> None:
        self.actor, self.sign_in = actor, sign_in
        self.requested: deque[View] = deque(maxlen=1)
        self.is_busy = False
        self._view: View | None = None
        self._access: Access | None = None

    def frames(self, round_: Round) -> list[str]:
        """Nothing is queued for a client that reads slowly: it gets the latest state when it is ready."""
        access = self._access_in(round_.catalog)
        if self.requested:
            previous, self._view = self._view, self.requested.pop()
            if previous:
                self._view.continue_from(previous)
        if self._view is None:
            return []
        self._view.notice(round_.changed)
        return [] if self.is_busy else self._view.frames(round_, access)

    def _access_in(self, catalog: Catalog) -> Access:
        if self._access is None or self._access.catalog is not catalog:
            access = Access(self.actor, catalog)
            if self.sign_in and catalog.people[self.actor.user_id or 0].password_hash != self.sign_in.password_hash:
                raise Unauthenticated("The password has changed. Sign in again.")
            self._access = access
        return self._access
