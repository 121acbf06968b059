"""The first items in order of id, without reading all that match."""

from collections.abc import Collection, Iterator

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from tracker.common import sql
from tracker.models import Item

MAX_ID = 2**63 - 1
NEAREST = 10_000
_GROWTH = 20
_FEW_PLACES = 10

# The row comparison and the two-column order leave the planner only item_place. Given plain equality it may
# walk the primary key instead, through every item, in search of an empty queue's.
_TOP_OF_EACH_PLACE = """
    SELECT top.id FROM unnest(%s::bigint[], %s::bigint[]) place (audience, queue), LATERAL (
        SELECT id FROM tracker_item
        WHERE audience_id = place.audience AND queue_id {within} place.queue
            AND (queue_id, id) {beyond} (place.queue, %s) AND (%s OR NOT snoozed)
        ORDER BY queue_id {order}, id {order} LIMIT %s
    ) top ORDER BY id {order} LIMIT %s
"""
_TOP_OF_ALL = """
    SELECT id FROM (
        SELECT id, audience_id, queue_id, snoozed FROM tracker_item WHERE id {beyond} %s ORDER BY id {order} LIMIT %s
    ) near WHERE audience_id = ANY(%s::bigint[]) AND queue_id = ANY(%s::bigint[]) AND (%s OR NOT snoozed)
    ORDER BY id {order} LIMIT %s
"""
_NEWEST_FIRST = {"within": ">=", "beyond": "<", "order": "DESC"}
_OLDEST_FIRST = {"within": "<=", "beyond": ">", "order": "ASC"}

_WALKED = "SELECT id FROM ({matches}) found (id) WHERE id BETWEEN {low:d} AND {high:d} ORDER BY id {order} LIMIT %s"
# OFFSET 0 has it planned for all matches. A range does not pass through a join, so these take their tables' names.
_GATHERED = """
    WITH tracker_itemwords AS NOT MATERIALIZED (
        SELECT * FROM tracker_itemwords WHERE item_id BETWEEN {low:d} AND {high:d}
    ), tracker_milestone AS NOT MATERIALIZED (SELECT * FROM tracker_milestone WHERE item BETWEEN {low:d} AND {high:d})
    SELECT id FROM (
        SELECT id FROM ({matches}) found (id) WHERE id BETWEEN {low:d} AND {high:d} OFFSET 0
    ) gathered ORDER BY id {order} LIMIT %s
"""


def in_places(
    places: Collection[tuple[int, int]], limit: int, beyond: int | None, *, oldest_first: bool, snoozed_too: bool
) -> list[int]:
    """Of these audiences and queues. With many, a look at the nearest items spares a page from each."""
    audiences, queues = (sql.array(place[part] for place in places) for part in (0, 1))
    start = beyond if beyond is not None else 0 if oldest_first else MAX_ID
    direction, rows = _OLDEST_FIRST if oldest_first else _NEWEST_FIRST, []
    if len(places) > _FEW_PLACES:
        near = limit * _FEW_PLACES
        rows = sql.run(_TOP_OF_ALL.format(**direction), start, near, audiences, queues, snoozed_too, limit)
    if len(rows) < limit:
        rows = sql.run(_TOP_OF_EACH_PLACE.format(**direction), audiences, queues, start, snoozed_too, limit, limit)
    return [pk for (pk,) in rows]


def outward(items: QuerySet[Item], limit: int, beyond: int | None, *, oldest_first: bool) -> list[int]:
    """The planner cannot tell a rare match from a common one, and each wants the plan that is worst for the other.

    So the nearest items are read in order, and then all the matches in ever longer stretches.
    """
    try:
        matches, params = items.values_list("pk").query.sql_with_params()
    except EmptyResultSet:
        return []
    found: list[int] = []
    statement, order = _WALKED, "ASC" if oldest_first else "DESC"
    with connection.cursor() as cursor:
        for low, high in _stretches(beyond, oldest_first):
            asked = statement.format(matches=matches, low=low, high=high, order=order)
            cursor.execute(asked, (*params, limit - len(found)))
            found += [pk for (pk,) in cursor.fetchall()]
            if len(found) == limit:
                break
            statement = _GATHERED
    return found


def _stretches(beyond: int | None, oldest_first: bool) -> Iterator[tuple[int, int]]:
    ((low, high),) = sql.run("SELECT coalesce(min(id), 1), coalesce(max(id), 0) FROM tracker_item")
    if beyond is not None:
        low, high = (max(low, beyond + 1), high) if oldest_first else (low, min(high, beyond - 1))
    length = NEAREST
    while low <= high:
        if oldest_first:
            yield low, min(low + length - 1, high)
            low += length
        else:
            yield max(high - length + 1, low), high
            high -= length
        length *= _GROWTH
