"""One socket, as the hub sees it."""

from collections import deque
from typing import NamedTuple

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated
from tracker.live.reading import Reading, View
from tracker.live.round import Round


class SignIn(NamedTuple):
    session_key: str
    password_hash: str


class Viewer:
    """The socket's side appends to `requested` and clears `is_busy`. All else belongs to the hub's thread."""

    def __init__(self, actor: Actor, sign_in: SignIn | None = None) -> None:
        self.actor, self.sign_in = actor, sign_in
        self.requested: deque[View] = deque(maxlen=1)
        self.is_busy = False
        self._reading: Reading | None = None
        self._access: Access | None = None

    def frames(self, round_: Round) -> list[str]:
        """Nothing is queued for a client that reads slowly: it gets the latest state when it is ready."""
        access = self._access_in(round_.catalog)
        if self.requested:
            view = self.requested.pop()
            if self._reading:
                self._reading.hand_over(view)
            self._reading = Reading(view, round_)
        return self._reading.frames(round_, access, may_send=not self.is_busy) if self._reading else []

    def _access_in(self, catalog: Catalog) -> Access:
        if self._access is None or self._access.catalog is not catalog:
            access = Access(self.actor, catalog)
            if self.sign_in and catalog.people[self.actor.user_id or 0].password_hash != self.sign_in.password_hash:
                raise Unauthenticated("The password has changed. Sign in again.")
            self._access = access
        self._access.require_unexpired()
        return self._access
