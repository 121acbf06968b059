"""What has happened that someone may want to hear of, whoever may see it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, NamedTuple

from django.utils import timezone

from tracker.common import exactjson, sql
from tracker.models import Entry, Item, Kind
from tracker.models.history import ACTIVITY
from tracker.models.notifications import Message
from tracker.queries.descriptions import describe

MESSAGE = "message"
MOVES = (Kind.TRANSITIONED, Kind.REOPENED)

# The first and last seq of each item in the stretch of the feed after one position and through another.
RUNS = """
    SELECT id, min(seq) AS first, max(seq) AS last FROM (
        SELECT unnest(items) AS id, unnest(seqs) AS seq FROM tracker_change WHERE position > %s AND position <= %s
    ) changed GROUP BY id
"""

_MOST_CHANGES = 1000
# Some 20,000 entries. Unlike its length, an array's stored size is known without reading it.
_MOST_BYTES = 100_000


class About(NamedTuple):
    """An event's item, as it is now."""

    id: int
    tracker_id: int
    audience_id: int
    assignee_user_id: int | None
    assignee_group_id: int | None


_ITEM = ", ".join(About._fields[1:])
_ENTRY = "item_id, at, user_id, seq, other_audience_id, body"


@dataclass(slots=True)
class Event:
    """A history entry, or a hook's message for `users` and `groups`."""

    item: About
    kind: str
    at: datetime
    user_id: int | None
    text: str
    actor: str | None = None
    seq: int | None = None
    other_audience_id: int | None = None
    comment: str | None = None
    data: dict[str, Any] = field(default_factory=dict)
    users: Collection[int] = ()
    groups: Collection[int] = ()

    def text_in(self, zone: tzinfo) -> str:
        """`text` gives any time in the business zone."""
        if self.seq is None:
            return self.text
        with timezone.override(zone):
            return f"{self.actor} {describe(self.kind, self.data)}"


def reach(position: int) -> int:
    """The end of the next stretch of the feed that is small enough to read at once."""
    rows = sql.run(
        """
        SELECT max(position) FROM (
            SELECT position, sum(size) OVER (ORDER BY position) - size AS before FROM (
                SELECT position, pg_column_size(items) AS size FROM tracker_change
                WHERE position > %s ORDER BY position LIMIT %s
            ) next
        ) summed WHERE before < %s
        """,
        position,
        _MOST_CHANGES,
        _MOST_BYTES,
    )
    return int(rows[0][0] or position)


def unsafe_between(after: int, through: int, since: datetime, created_on: Collection[int]) -> list[Event]:
    """A stretch of the feed, without reissues, and with new items only for the trackers `created_on`.

    An item's entries reach the feed in order, so a stretch holds one unbroken run of them. Each item then costs one
    look into the index of activity, however often it was reissued.
    """
    activity, params = Entry.objects.filter(ACTIVITY).query.sql_with_params()
    # OFFSET 0 keeps these as look-ups for each item, where the planner might scan a whole table.
    rows = sql.run(
        f"""
        WITH run AS ({RUNS})
        SELECT item_id, {_ITEM}, at, user_id, seq, other_audience_id, body,
            (SELECT text FROM tracker_comment WHERE item_id = entry.item_id AND seq = entry.seq)
        FROM run, LATERAL (
            SELECT {_ENTRY} FROM ({activity}) activity WHERE item_id = run.id AND seq BETWEEN first AND last
            UNION ALL
            SELECT {_ENTRY} FROM tracker_entry WHERE item_id = run.id AND seq = 1 AND first = 1 AND %s
                AND (SELECT tracker_id FROM tracker_item WHERE id = run.id) = ANY(%s::bigint[])
            OFFSET 0
        ) entry, LATERAL (SELECT {_ITEM} FROM tracker_item WHERE id = entry.item_id OFFSET 0) item
        WHERE at >= %s ORDER BY at, item_id, seq
        """,
        after,
        through,
        *params,
        bool(created_on),
        sql.array(created_on),
        since,
    )
    return [_of_entry(row) for row in rows]


def _of_entry(row: Any) -> Event:
    at, user_id, seq, other_audience_id, body, comment = row[5:]
    entry = exactjson.loads(body)
    kind, actor, data = entry["kind"], entry["actor"], entry["data"]
    text = f"{actor} {describe(kind, data)}"
    return Event(About(*row[:5]), kind, at, user_id, text, actor, seq, other_audience_id, comment, data)


def unsafe_handovers(events: list[Event]) -> dict[int, list[tuple[int, str]]]:
    """By item, in order: the seq and the previous assignee of each reassignment since its first move or TTL here.

    They are read from history, since they may lie beyond the stretch that holds the events.
    """
    first = {event.item.id: event.seq or 0 for event in reversed(events) if event.kind in (*MOVES, Kind.OVERDUE)}
    activity, params = Entry.objects.filter(ACTIVITY, body__contains="previous_assignee").query.sql_with_params()
    found = defaultdict(list)
    for item_id, seq, body in sql.run(
        f"""
        SELECT item_id, seq, body FROM unnest(%s::bigint[], %s::bigint[]) asked (id, first), LATERAL (
            SELECT item_id, seq, body FROM ({activity}) activity WHERE item_id = asked.id AND seq >= first OFFSET 0
        ) entry ORDER BY seq
        """,
        sql.array(first),
        sql.array(first.values()),
        *params,
    ):
        if "previous_assignee" in (data := exactjson.loads(body)["data"]):
            found[item_id].append((seq, data["previous_assignee"] or ""))
    return found


def unsafe_of_messages(messages: list[Message]) -> list[Event]:
    items = Item.objects.filter(pk__in={message.item_id for message in messages})
    about = {row[0]: About(*row) for row in items.values_list(*About._fields)}
    return [
        Event(about[each.item_id], MESSAGE, each.at, each.sender_id, each.text, users=each.users, groups=each.groups)
        for each in messages
    ]
