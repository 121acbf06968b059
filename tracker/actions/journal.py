"""The one way to append to history. The feed and the queue counts are written along with it."""

from collections import Counter
from datetime import datetime
from hashlib import sha256
from typing import Any, Protocol

import msgspec

from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor

FORMAT = 1

Mark = tuple[int, dict[tuple[int, int], int], dict[tuple[int, int], int]]


class Chained(Protocol):
    """An item that is locked, or not yet visible to others."""

    id: int
    revision: int
    version: int
    head: Any


class _Body(msgspec.Struct, gc=False):
    format: int
    item: int
    seq: int
    version: int
    kind: str
    actor: str
    user: int | None
    at: datetime
    data: dict[str, Any]


class Journal:
    """Make it once the items are locked, so that each item's times never run backwards."""

    def __init__(self) -> None:
        self.at = clock.now()
        self.stamp = self.at.isoformat()
        self._entries: list[tuple[Any, ...]] = []
        self._deltas: Counter[tuple[int, int]] = Counter()
        self._snoozed: Counter[tuple[int, int]] = Counter()

    def append(
        self, item: Chained, kind: str, actor: Actor, data: dict[str, Any], other_audience: int | None = None
    ) -> None:
        """Add an entry, and advance the item's `revision` and `head`, which the caller then stores.

        An entry that names another item is shown only to those who also see `other_audience`.
        """
        item.revision = seq = item.revision + 1
        body = exactjson.encode(
            _Body(FORMAT, item.id, seq, item.version, kind, actor.name, actor.user_id, self.at, data)
        )
        item.head = digest = sha256(item.head + body).digest()
        self._entries.append((item.id, seq, self.stamp, actor.user_id, kind, other_audience, body.decode(), digest))

    def count(self, audience_id: int, queue_id: int, delta: int, *, snoozed: int = 0) -> None:
        self._deltas[audience_id, queue_id] += delta
        if snoozed:
            self._snoozed[audience_id, queue_id] += snoozed

    def mark(self) -> Mark:
        return len(self._entries), dict(self._deltas), dict(self._snoozed)

    def rewind(self, mark: Mark) -> None:
        """Forget what was added since. The caller restores the items."""
        length, deltas, snoozed = mark
        del self._entries[length:]
        self._deltas, self._snoozed = Counter(deltas), Counter(snoozed)

    def write(self) -> None:
        if not self._entries:
            return
        sql.copy("tracker_entry (item_id, seq, at, user_id, kind, other_audience_id, body, digest)", self._entries)
        sql.run(
            """
            WITH counted AS (
                INSERT INTO tracker_queuecount (audience_id, queue_id, delta, snoozed)
                SELECT * FROM unnest(%s::bigint[], %s::bigint[], %s::bigint[], %s::bigint[])
            )
            INSERT INTO tracker_change (items, seqs) VALUES (%s::bigint[], %s::bigint[])
            """,
            sql.array(audience for audience, _ in self._deltas),
            sql.array(queue for _, queue in self._deltas),
            sql.array(self._deltas.values()),
            sql.array(self._snoozed[place] for place in self._deltas),
            sql.array(entry[0] for entry in self._entries),
            sql.array(entry[1] for entry in self._entries),
            prepare=True,
        )
