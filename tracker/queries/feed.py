"""Following changes in the order in which they were committed."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from msgspec import Raw

from tracker import catalog
from tracker.access import Access
from tracker.common import exactjson, sql
from tracker.common.errors import Invalid
from tracker.models import Entry, Item, Severity
from tracker.queries.history import Row, entry_rows

# A page that its own number of entries does not fill looks at this many more, and then stops short.
LOOK_AHEAD = (2_000, 18_000)
MAX_PAGE_CHARACTERS = 16_000_000

# One change at a time, since a change may hold one entry or tens of thousands.
_WALK = """
    WITH RECURSIVE walk (position, skipped, items, seqs, wanted) AS (
        SELECT %s::bigint - 1, 0, '{}'::bigint[], '{}'::bigint[], %s::int
        UNION ALL
        SELECT change.position, skip, slice, change.seqs[skip + 1 : skip + wanted], wanted - cardinality(slice)
        FROM walk, LATERAL (
            SELECT position, items, seqs, CASE WHEN position = %s THEN %s::int ELSE 0 END AS skip
            FROM tracker_change WHERE position > walk.position ORDER BY position LIMIT 1
        ) change, LATERAL (SELECT change.items[skip + 1 : skip + wanted] AS slice OFFSET 0) cut
        WHERE wanted > 0
    )
    SELECT position, skipped, items, seqs FROM walk ORDER BY position
"""


class Cursor(NamedTuple):
    """A place in the feed: after the first `taken` entries of the change at `position`."""

    position: int = 0
    taken: int = 0

    def __str__(self) -> str:
        return f"{self.position}-{self.taken}"

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,9})", text)):
            raise Invalid("cursor is now, or the cursor of an earlier answer.", code="invalid_cursor")
        return cls(int(found[1]), int(found[2]))


class Step(NamedTuple):
    """One entry of the feed. `position` and `taken` are the cursor just after it."""

    position: int
    taken: int
    item: int
    seq: int

    @property
    def cursor(self) -> Cursor:
        return Cursor(self.position, self.taken)


def has_unnumbered() -> bool:
    return bool(sql.run("SELECT FROM tracker_change WHERE position IS NULL ORDER BY id LIMIT 1"))


def last_position() -> int:
    return int(sql.run("SELECT coalesce(max(position), 0) FROM tracker_change WHERE position IS NOT NULL")[0][0])


def unsafe_changed_after(position: int, most: int) -> tuple[set[int], int]:
    """The items in up to `most` changes after `position`, whoever may see them, and the position reached."""
    rows = sql.run(
        "SELECT position, items FROM tracker_change WHERE position > %s ORDER BY position LIMIT %s",
        position,
        most,
    )
    return {pk for _, items in rows for pk in items}, rows[-1][0] if rows else position


def end() -> Cursor:
    rows = sql.run(
        "SELECT position, cardinality(items) FROM tracker_change WHERE position = "
        "(SELECT max(position) FROM tracker_change WHERE position IS NOT NULL)"
    )
    return Cursor(*rows[0]) if rows else Cursor()


def unsafe_steps_after(cursor: Cursor, most: int) -> list[Step]:
    """The next `most` entries, whoever may see them."""
    return [
        Step(position, taken, item, seq)
        for position, skipped, items, seqs in sql.run(_WALK, cursor.position, most, *cursor)
        for taken, (item, seq) in enumerate(zip(items, seqs, strict=True), skipped + 1)
    ]


def follow(access: Access, tracker: str, cursor: Cursor, until: Cursor, size: int) -> tuple[list[Row], Cursor]:
    """Up to `size` visible entries after `cursor`, each with its item as it is now, and the cursor reached.

    Read `until` before making `access`, which would otherwise pass over the entries of a tracker made in between.
    """
    items = access.items()
    if tracker:
        items = items.filter(tracker__in=[each.pk for each in access.trackers if each.name == tracker])
    found: list[tuple[Step, Entry]] = []
    for most in (size, *LOOK_AHEAD):
        if len(found) == size or cursor == until:
            break
        steps = [step for step in unsafe_steps_after(cursor, most) if step.position <= until.position]
        seen = set(items.filter(_among(step.item for step in steps)).values_list("pk", flat=True))
        visible = [step for step in steps if step.item in seen]
        chosen = visible[: size - len(found)]
        cursor = (steps if len(chosen) == len(visible) else chosen)[-1].cursor
        found += _with_entries(access, chosen)
    if not found:
        return [], cursor

    current = _outlines(items.filter(_among(step.item for step, _ in found)))
    rows, characters = [], 0
    for (step, entry), row in zip(found, entry_rows(entry for _, entry in found), strict=True):
        outline = current[step.item]
        rows.append({"cursor": str(step.cursor), "item": step.item, "entry": row, "current": outline})
        # Each of a large item's reissues repeats it.
        characters += len(outline["payload"]) + len(entry.body)
        if characters > MAX_PAGE_CHARACTERS:
            return rows, step.cursor
    return rows, cursor


def _among(item_ids: Iterable[int]) -> RawSQL:
    return RawSQL("tracker_item.id = ANY(%s::bigint[])", [sql.array(set(item_ids))], BooleanField())


def _with_entries(access: Access, steps: list[Step]) -> list[tuple[Step, Entry]]:
    """The steps whose entries may be seen. Their items are known to be visible."""
    keys = [sql.array(step.item for step in steps), sql.array(step.seq for step in steps)]
    named = RawSQL("(item_id, seq) IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[]))", keys, BooleanField())
    rows: Iterable[Any] = access.entries().filter(named).values_list("item_id", "seq", "body", "digest", named=True)
    entries = {(entry.item_id, entry.seq): entry for entry in rows}
    return [(step, entry) for step in steps if (entry := entries.get((step.item, step.seq)))]


def _outlines(items: QuerySet[Item]) -> dict[int, Row]:
    """Less than `item_row` gives. Model instances and their times would leave a subscriber slower than ingest."""
    rows = list(
        items.values_list("pk", "queue", "sym", "alertkey", "severity", "summary", "payload", "edits", "revision")
    )
    # Read after the items, so that it knows their queues.
    known, severities = catalog.current(), dict(Severity.choices)
    return {
        pk: {
            "tracker": known.trackers[known.queues[queue].tracker_id].name,
            "queue": known.queues[queue].name,
            "state": "closed" if known.queues[queue].is_final else "open",
            "sym": sym,
            "alertkey": alertkey,
            "severity": severities[severity],
            "summary": summary,
            "payload": Raw(exactjson.encode(Item(payload=payload, edits=edits).current_payload) if edits else payload),
            "revision": revision,
        }
        for pk, queue, sym, alertkey, severity, summary, payload, edits, revision in rows
    }
