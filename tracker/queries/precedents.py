"""The earlier items on an item's sym or key, and how they ended."""

from collections import Counter
from typing import Any, NamedTuple

from tracker.access import Access
from tracker.common import exactjson, sql
from tracker.models import Entry, Item, Kind
from tracker.models.history import ACTIVITY
from tracker.models.items import INDEXED_KEY_LENGTH
from tracker.queries.rows import shown_item

SHOWN = 5
COUNTED = 50

# The row comparison and the two-column order leave the planner only the index of that column. Given plain equality
# it may walk the primary key instead.
_LATEST = """
    SELECT id, sym = %s, alertkey = %s, closed_at IS NULL, resolution_id FROM tracker_item
    WHERE {column} >= %s AND ({column}, id) < (%s, %s) AND audience_id = ANY(%s::bigint[]) AND {whole} || '' = %s
    ORDER BY {column} DESC, id DESC LIMIT %s
"""
_ON_SYM = _LATEST.format(column="sym", whole="sym")
_ON_KEY = _LATEST.format(column=f"left(alertkey, {INDEXED_KEY_LENGTH})", whole="NOT alertkey = '' AND alertkey")


class _Found(NamedTuple):
    id: int
    same_sym: bool
    same_key: bool
    is_open: bool
    resolution_id: int | None


class Precedents(NamedTuple):
    nearest: list[dict[str, Any]]
    """As `shown_item` gives them, with `same`, `closed_by` and `comment`."""
    counted: int
    has_more: bool
    endings: list[tuple[str, int]]
    false_alarms: int


def of_item(access: Access, item: Item, shown: int = SHOWN) -> Precedents:
    """Among the latest on the sym and the latest on the key, those that share both come first, and then the closed."""
    found: dict[int, _Found] = {}
    has_more = False
    for statement, value, indexed in (
        (_ON_SYM, item.sym, item.sym),
        (_ON_KEY, item.alertkey, item.alertkey[:INDEXED_KEY_LENGTH]),
    ):
        if value:
            shared, audiences = (item.sym or None, item.alertkey or None), sql.array(access.audiences)
            rows = sql.run(statement, *shared, indexed, indexed, item.pk, audiences, value, COUNTED + 1)
            found |= {row[0]: _Found(*row) for row in rows[:COUNTED]}
            has_more |= len(rows) > COUNTED
    ranked = sorted(found.values(), key=lambda each: (not (each.same_sym and each.same_key), each.is_open, -each.id))
    resolutions = [access.catalog.resolutions.get(each.resolution_id or 0) for each in ranked]
    endings = Counter(
        resolution.label if resolution else "still open" if each.is_open else "closed"
        for each, resolution in zip(ranked, resolutions, strict=True)
    )
    false_alarms = sum(each.false_alarm for each in resolutions if each)
    return Precedents(_described(access, ranked[:shown]), len(found), has_more, endings.most_common(), false_alarms)


def _described(access: Access, found: list[_Found]) -> list[dict[str, Any]]:
    items = access.items().defer("payload", "edits").in_bulk([each.id for each in found])
    closings = _closings([item.pk for item in items.values() if not item.is_open])
    return [
        shown_item(items[each.id], access.catalog)
        | {"same": [name for name, is_same in (("sym", each.same_sym), ("key", each.same_key)) if is_same]}
        | dict(zip(("closed_by", "comment"), closings.get(each.id, (None, None)), strict=True))
        for each in found
    ]


def _closings(item_ids: list[int]) -> dict[int, tuple[str, str | None]]:
    """Who made each closed item's last move, and what they wrote."""
    if not item_ids:
        return {}
    moves, params = Entry.objects.filter(ACTIVITY, kind=Kind.TRANSITIONED).query.sql_with_params()
    rows = sql.run(
        f"""
        SELECT closed, body, (SELECT text FROM tracker_comment WHERE item_id = closed AND seq = last.seq)
        FROM unnest(%s::bigint[]) closed, LATERAL (
            SELECT seq, body FROM ({moves}) moves WHERE item_id = closed ORDER BY seq DESC LIMIT 1
        ) last
        """,
        sql.array(item_ids),
        *params,
    )
    return {item_id: (exactjson.loads(body)["actor"], comment) for item_id, body, comment in rows}
