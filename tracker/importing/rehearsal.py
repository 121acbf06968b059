"""A dry run over many batches.

One transaction around them all would hold its items' locks to the end, stalling live feeds or deadlocking
with them. So each batch is rolled back by itself, after replaying the earlier alerts that it depends on.
"""

import sqlite3
from hashlib import blake2b

from tracker.actions.ingest import Outcome, Result, ingest
from tracker.actions.ingest.alert import ParsedAlert
from tracker.common.actor import Actor
from tracker.common.errors import Refusal


class Rehearsal:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        # For each reissue key and sender's id, the last alert that had it. With no name, this is a temporary file.
        self._last = sqlite3.connect("")
        self._last.execute("CREATE TABLE taken (position INTEGER PRIMARY KEY, alert BLOB)")
        self._last.execute("CREATE TABLE marks (mark BLOB PRIMARY KEY, position INTEGER) WITHOUT ROWID")

    def close(self) -> None:
        self._last.close()

    def ingest(self, alerts: list[bytes]) -> list[Result]:
        """The results that these alerts would have, had the earlier ones been stored."""
        marks, run = list(map(_marks, alerts)), self._last.execute
        find = "SELECT position, alert FROM marks JOIN taken USING (position) WHERE mark = ?"
        needed = {row for own in marks for mark in own for row in run(find, [mark])}
        earlier = [alert for _, alert in sorted(needed)]
        results = ingest(self._actor, earlier + alerts, dry_run=True)[len(earlier) :]
        for alert, own, result in zip(alerts, marks, results, strict=True):
            if result.outcome not in (Outcome.REJECTED, Outcome.RESENT):
                # A suppressed alert claims its id, but leaves its key's item as it was.
                left = own[1:] if result.outcome == Outcome.SUPPRESSED else own
                position = run("INSERT INTO taken (alert) VALUES (?)", [alert]).lastrowid
                self._last.executemany("REPLACE INTO marks VALUES (?, ?)", [(mark, position) for mark in left])
        return results


def _marks(raw: bytes) -> list[bytes]:
    """What an alert can share with another that changes its outcome: its key, and its id."""
    try:
        alert = ParsedAlert(raw)
    except Refusal:
        return []
    shared = f"key\0{alert.content.sym}\0{alert.content.alertkey}", f"id\0{alert.sender_id}"
    return [blake2b(f"{alert.tracker}\0{each}".encode(), digest_size=16).digest() for each in shared]
