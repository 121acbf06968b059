"""Lists and counts of items."""

from collections import Counter
from typing import NamedTuple

from tracker.access import Access
from tracker.common import sql
from tracker.models import Item
from tracker.queries.filters import ItemFilter

MAX_ID = 2**63 - 1
COUNT_CAP = 1000

# The row comparison and the two-column order leave the planner only item_place. Given plain equality it may
# walk the primary key instead, through every item, in search of an empty queue's.
_TOP_OF_EACH_PLACE = """
    SELECT top.id FROM unnest(%s::bigint[], %s::bigint[]) place (audience, queue), LATERAL (
        SELECT id FROM tracker_item
        WHERE audience_id = place.audience AND queue_id {within} place.queue
            AND (queue_id, id) {beyond} (place.queue, %s)
        ORDER BY queue_id {order}, id {order} LIMIT %s
    ) top ORDER BY id {order} LIMIT %s
"""
_NEWEST = _TOP_OF_EACH_PLACE.format(within=">=", beyond="<", order="DESC")
_OLDEST = _TOP_OF_EACH_PLACE.format(within="<=", beyond=">", order="ASC")


def page_ids(
    access: Access, wanted: ItemFilter, limit: int, *, beyond: int | None = None, oldest_first: bool = False
) -> list[int]:
    """Up to `limit` matching ids, newest first unless told otherwise, starting after the id `beyond`."""
    if beyond is None:
        beyond = 0 if oldest_first else MAX_ID
    if wanted.is_by_place_only:
        places = wanted.places(access)
        audiences, queues = sql.array(each for each, _ in places), sql.array(queue.pk for _, queue in places)
        rows = sql.run(_OLDEST if oldest_first else _NEWEST, audiences, queues, beyond, limit, limit)
        return [pk for (pk,) in rows]
    items = wanted.matching(access)
    items = items.filter(pk__gt=beyond).order_by("pk") if oldest_first else items.filter(pk__lt=beyond).order_by("-pk")
    return list(items.values_list("pk", flat=True)[:limit])


def page(
    access: Access, wanted: ItemFilter, limit: int, *, beyond: int | None = None, oldest_first: bool = False
) -> tuple[list[Item], int | None]:
    """Matching items, and the `beyond` of the next page if there is one."""
    ids = page_ids(access, wanted, limit + 1, beyond=beyond, oldest_first=oldest_first)
    # Filtered again, since an item may have moved between the two queries.
    items = wanted.matching(access).filter(pk__in=ids[:limit]).order_by("pk" if oldest_first else "-pk")
    return list(items), ids[limit - 1] if len(ids) > limit else None


class Counts:
    """How many items each place holds. Read once, it serves any number of viewers."""

    def __init__(self) -> None:
        rows = sql.run("SELECT audience_id, queue_id, sum(delta)::bigint FROM tracker_queuecount GROUP BY 1, 2")
        self._by_place = {(audience_id, queue_id): count for audience_id, queue_id, count in rows}

    def by_queue(self, access: Access, wanted: ItemFilter | None = None) -> Counter[int]:
        counts: Counter[int] = Counter()
        for audience_id, queue in wanted.places(access) if wanted else access.places:
            counts[queue.pk] += self._by_place.get((audience_id, queue.pk), 0)
        return counts


class Total(NamedTuple):
    number: int
    is_exact: bool

    def __str__(self) -> str:
        return f"{self.number:,}{'' if self.is_exact else '+'}"


def total(access: Access, wanted: ItemFilter, counts: Counts, at_least: int = 0) -> Total:
    """Exact for queues. Counting any other filter stops at a cap, which is never under `at_least`."""
    if wanted.is_by_place_only:
        return Total(counts.by_queue(access, wanted).total(), True)
    cap = max(COUNT_CAP, at_least)
    found = wanted.matching(access).values("pk")[: cap + 1].count()
    return Total(min(found, cap), found <= cap)
