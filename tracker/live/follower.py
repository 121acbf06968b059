"""Follows the feed, and works out each viewer's frames. It blocks, so the hub runs it on a thread."""

import logging
from collections.abc import Collection

from django.contrib.sessions.models import Session

from tracker import catalog
from tracker.actions.accounts.tokens import note_use
from tracker.actions.upkeep import number_changes
from tracker.common import clock
from tracker.common.errors import Refusal, Unauthenticated, Unavailable
from tracker.common.web import as_refusal
from tracker.live.round import PATIENCE_SECONDS, Round
from tracker.live.viewer import Viewer
from tracker.queries import feed
from tracker.queries.sieve import Sieve

logger = logging.getLogger(__name__)

CHANGES_A_ROUND = 5000


class Follower:
    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self._patience = patience
        self._position: int | None = None
        self._sieve = Sieve()
        self.is_behind = False

    def turn(self, viewers: Collection[Viewer]) -> dict[Viewer, list[str] | Refusal]:
        """For each viewer that has any, its frames or the reason to close it."""
        if feed.has_unnumbered():
            number_changes()
        position = feed.last_position() if self._position is None else self._position
        changed, reached = feed.unsafe_changed_after(position, CHANGES_A_ROUND)
        round_ = Round(frozenset(changed), catalog.current(), self._patience, self._sieve)
        signed_in = _open_sessions(viewers)
        # Up to here a failure costs nothing, since the next turn reads the same changes again.
        self._position, self.is_behind = reached, reached - position >= CHANGES_A_ROUND

        results: dict[Viewer, list[str] | Refusal] = {}
        for viewer in viewers:
            try:
                if viewer.sign_in and viewer.sign_in.session_key not in signed_in:
                    raise Unauthenticated("You have been signed out.")
                if frames := viewer.frames(round_):
                    results[viewer] = frames
                if viewer.actor.token:
                    note_use(viewer.actor.token)
            except Exception as error:
                # Its view may be half updated. A client that connects again starts from a snapshot.
                if not (refusal := as_refusal(error)):
                    logger.exception("A live view failed.")
                results[viewer] = refusal or Unavailable("This view failed. Connect again.")
        return results


def _open_sessions(viewers: Collection[Viewer]) -> set[str]:
    keys = {viewer.sign_in.session_key for viewer in viewers if viewer.sign_in}
    if not keys:
        return keys
    return set(Session.objects.filter(pk__in=keys, expire_date__gt=clock.now()).values_list("pk", flat=True))
