"""A dry run over many batches.

One transaction around them all would hold its items' locks to the end, stalling live feeds or deadlocking
with them. So each batch is rolled back by itself, after replaying the earlier alerts that it depends on.
"""

from hashlib import blake2b

from tracker.actions.ingest import Outcome, Result, ingest
from tracker.actions.ingest.alert import ParsedAlert
from tracker.common.actor import Actor
from tracker.common.errors import Refusal


class Rehearsal:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._taken: list[bytes] = []
        # For each reissue key and sender's id, the position in `_taken` of the last alert that had it.
        self._positions: dict[bytes, int] = {}

    def ingest(self, alerts: list[bytes]) -> list[Result]:
        """The results that these alerts would have, had the earlier ones been stored."""
        marks = list(map(_marks, alerts))
        needed = {self._positions[mark] for own in marks for mark in own if mark in self._positions}
        earlier = [self._taken[position] for position in sorted(needed)]
        results = ingest(self._actor, earlier + alerts, dry_run=True)[len(earlier) :]
        for alert, own, result in zip(alerts, marks, results, strict=True):
            if result.outcome not in (Outcome.REJECTED, Outcome.RESENT):
                # A suppressed alert claims its id, but leaves its key's item as it was.
                left = own[1:] if result.outcome == Outcome.SUPPRESSED else own
                self._positions.update(dict.fromkeys(left, len(self._taken)))
                self._taken.append(alert)
        return results


def _marks(raw: bytes) -> list[bytes]:
    """What an alert can share with another that changes its outcome: its key, and its id."""
    try:
        alert = ParsedAlert(raw)
    except Refusal:
        return []
    shared = f"key\0{alert.content.sym}\0{alert.content.alertkey}", f"id\0{alert.sender_id}"
    return [blake2b(f"{alert.tracker}\0{each}".encode(), digest_size=16).digest() for each in shared]
