"""Lists and counts of items."""

from collections import Counter
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from tracker.access import Access
from tracker.common import sql
from tracker.common.web import whole_number
from tracker.models import Item
from tracker.queries import patience, scanning
from tracker.queries.filters import ItemFilter
from tracker.queries.scanning import MAX_ID as MAX_ID
from tracker.queries.sorting import NEWEST, Column, Sort

COUNT_CAP = 1000

_BY_ID = {Sort((NEWEST,)): False, Sort((Column("id"),)): True}


def page_ids(
    access: Access,
    wanted: ItemFilter,
    limit: int,
    *,
    beyond: int | None = None,
    oldest_first: bool = False,
    sort: Sort | None = None,
    among: Collection[int] | None = None,
) -> list[int]:
    """Up to `limit` matching ids, newest first unless told otherwise. In order of id, they can start `beyond` one."""
    if sort and sort in _BY_ID:
        oldest_first = _BY_ID[sort]
        sort = None
    if wanted.is_by_place_only and not sort and among is None:
        places = [(audience_id, queue.pk) for audience_id, queue in wanted.places(access)]
        return scanning.in_places(places, limit, beyond, oldest_first=oldest_first, snoozed_too=not wanted.snoozed)
    items = wanted.matching(access) if among is None else wanted.matching(access).filter(pk__among=set(among))
    with patience.limited():
        if sort:
            return _ids(sort.ordered(items, access.catalog), limit)
        if among is None and (wanted.q or wanted.assignee or wanted.assigned == "me"):
            return scanning.outward(items, limit, beyond, oldest_first=oldest_first)
        if beyond is not None:
            items = items.filter(pk__gt=beyond) if oldest_first else items.filter(pk__lt=beyond)
        return _ids(items.order_by("pk" if oldest_first else "-pk"), limit)


def _ids(items: QuerySet[Item], limit: int) -> list[int]:
    return list(items.values_list("pk", flat=True)[:limit])


def among(access: Access, wanted: ItemFilter, ids: Collection[int]) -> dict[int, Item]:
    """Those of these items that match, in the order of their ids."""
    with patience.limited() if wanted.q else nullcontext():
        return {item.pk: item for item in wanted.matching(access).filter(pk__among=set(ids)).order_by("pk")}


def crossed(access: Access, wanted: ItemFilter, since: datetime, until: datetime) -> frozenset[int]:
    """The ids of items that may have begun or ceased to match, though only the time has changed."""
    items = replace(wanted, q="").matching(access).filter(wanted.search.crossed(since, until, access.zone))
    with patience.limited():
        return frozenset(items.values_list("pk", flat=True))


def page(
    access: Access, wanted: ItemFilter, limit: int, *, beyond: int | None = None, oldest_first: bool = False
) -> tuple[list[Item], int | None]:
    """Matching items, and the `beyond` of the next page if there is one."""
    ids = page_ids(access, wanted, limit + 1, beyond=beyond, oldest_first=oldest_first)
    # Filtered again, since an item may have moved between the two queries.
    found = among(access, wanted, ids[:limit])
    return [found[pk] for pk in ids if pk in found], ids[limit - 1] if len(ids) > limit else None


def sorted_page(
    access: Access, wanted: ItemFilter, sort: Sort, limit: int, cursor: str | None = None
) -> tuple[list[Item], str | None]:
    """Matching items, and the cursor to the next page if there is one."""
    if not sort or sort in _BY_ID:
        beyond = None if cursor is None else whole_number(cursor, "cursor", 0, MAX_ID)
        items, beyond = page(access, wanted, limit, beyond=beyond, oldest_first=_BY_ID.get(sort, False))
        return items, None if beyond is None else str(beyond)
    with patience.limited():
        cursors = sort.cursors(sort.ordered(wanted.matching(access), access.catalog, cursor), access.catalog, limit + 1)
    ids = list(cursors)[:limit]
    found = among(access, wanted, ids)
    return [found[pk] for pk in ids if pk in found], cursors[ids[-1]] if len(cursors) > limit else None


class Counts:
    """How many items each place holds. Read once, it serves any number of viewers."""

    def __init__(self) -> None:
        rows = sql.run(
            "SELECT audience_id, queue_id, sum(delta)::bigint, sum(snoozed)::bigint "
            "FROM tracker_queuecount GROUP BY 1, 2"
        )
        self._by_place = {(audience_id, queue_id): counts for audience_id, queue_id, *counts in rows}

    def by_queue(self, access: Access, wanted: ItemFilter | None = None) -> Counter[int]:
        counts: Counter[int] = Counter()
        for audience_id, queue in wanted.places(access) if wanted else access.places:
            held, snoozed = self._by_place.get((audience_id, queue.pk), (0, 0))
            counts[queue.pk] += {"": held, "true": snoozed, "false": held - snoozed}[wanted.snoozed if wanted else ""]
        return counts


class Total(NamedTuple):
    number: int
    is_exact: bool

    def __str__(self) -> str:
        return f"{self.number:,}{'' if self.is_exact else '+'}"


def counted(access: Access, wanted: ItemFilter, limit: int, counts: Counts, **how: Any) -> tuple[list[int], Total]:
    """`page_ids` and their total, which is exact for queues. Any other is counted to a cap, or to `limit`."""
    if replace(wanted, snoozed="").is_by_place_only:
        ids = page_ids(access, wanted, limit, **how)
        return ids, Total(len(ids) if len(ids) < limit else counts.by_queue(access, wanted).total(), True)
    cap = max(COUNT_CAP, limit)
    ids = page_ids(access, wanted, cap + 1, **how)
    return ids[:limit], Total(min(len(ids), cap), len(ids) <= cap)


def group_counts(
    access: Access, wanted: ItemFilter, group: str, keys: Collection[Any], counts: Counts
) -> dict[Any, int]:
    """How many items match in each of these groups, which are syms or queues' ids."""
    if group == "queue" and wanted.is_by_place_only:
        found: dict[Any, int] = counts.by_queue(access, wanted)
    else:
        with patience.limited():
            items = wanted.matching(access).filter(sym__in=keys) if group == "sym" else wanted.matching(access)
            found = dict(items.values_list(group).annotate(number=Count("*")).order_by())
    return {key: found.get(key, 0) for key in keys}
