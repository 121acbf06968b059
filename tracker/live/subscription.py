"""The public protocol: a snapshot of a filter's items, and then the rows that change."""

import heapq
from collections.abc import Hashable, Iterator
from typing import Any

import msgspec

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.web import whole_number
from tracker.live.round import Round, sight
from tracker.models import Item
from tracker.queries import lists, sieve
from tracker.queries.filters import ItemFilter
from tracker.queries.rows import item_row

DEFAULT_MAX_ROWS = -100
ROWS_A_ROUND = 1000
# Many clients refuse a frame of over a megabyte.
FRAME_BYTES = 900_000
# A subscriber that is this many items behind, or holds this many beyond its Max Rows, gets a new snapshot.
MOST_SURPLUS = 100_000


class Subscription:
    def __init__(self, request: dict[str, Any]) -> None:
        if unknown := request.keys() - {"type", "filter", "max_rows"}:
            raise Invalid(f"There is no field {min(unknown)[:40]!r}. There are: type, filter, max_rows.")
        given, max_rows = request.get("filter") or {}, request.get("max_rows")
        if not isinstance(given, dict):
            raise Invalid("The filter is an object.", code="invalid_filter")
        self.wanted = ItemFilter.parse(given)
        self.max_rows = whole_number(DEFAULT_MAX_ROWS if max_rows is None else max_rows, "max_rows", -(10**9), 10**9)
        self._basis: tuple[Hashable, frozenset[Hashable]] | None = None
        self._held: dict[int, int] = {}
        self._pending: frozenset[int] = frozenset()
        self._starts_over = True
        self._unsent = 0
        self._beyond: int | None = None

    def continue_from(self, previous: "Subscription") -> None:
        """Nothing carries over: a snapshot replaces all that the client holds."""

    def notice(self, changed: frozenset[int]) -> None:
        if self._basis is not None:
            self._pending = self._pending | changed if self._pending else changed
            if len(self._pending) > MOST_SURPLUS:
                self._basis, self._pending = None, frozenset()

    def frames(self, round_: Round, access: Access) -> list[str]:
        if not self._still_stands(round_, access):
            self._held, self._pending, self._starts_over = {}, frozenset(), True
            self._unsent, self._beyond = abs(self.max_rows) or lists.MAX_ID, None
        self._basis = sight(access, self.wanted), access.catalog.names
        due = self._due(round_)
        matching = self._matching(round_, access, due) if due else {}
        items = [*matching.values(), *(self._more_of_snapshot(round_, access) if self._unsent else ())]
        # Either read may be postponed, so nothing counts as sent before here.
        starts_over, self._starts_over = self._starts_over, False
        self._pending -= due
        # Only what the subscriber holds is named, since even an id tells something of an item.
        removed = [pk for pk in sorted(due - matching.keys()) if self._held.pop(pk, None)]
        rows = []
        for item in items:
            if self._held.get(item.pk, 0) < item.revision:
                self._held[item.pk] = item.revision
                rows.append(_encoded(item, round_))
        return list(_framed(rows, removed, starts_over))

    def _still_stands(self, round_: Round, access: Access) -> bool:
        """A changed grant or a new name alters rows without any item changing."""
        if self._basis is None or (self.max_rows and len(self._held) > abs(self.max_rows) + MOST_SURPLUS):
            return False
        seen, names = self._basis
        return seen == sight(access, self.wanted) and round_.once(names, lambda: names <= access.catalog.names)

    def _due(self, round_: Round) -> frozenset[int]:
        if len(self._pending) <= ROWS_A_ROUND:
            return self._pending
        return round_.once(("due", self._pending), lambda: frozenset(heapq.nsmallest(ROWS_A_ROUND, self._pending)))

    def _matching(self, round_: Round, access: Access, due: frozenset[int]) -> dict[int, Item]:
        if due is round_.changed and sieve.takes(self.wanted):
            return round_.sieve.among(access, self.wanted, due)
        key = "matching", sight(access, self.wanted), due
        return round_.once(key, lambda: lists.among(access, self.wanted, due))

    def _more_of_snapshot(self, round_: Round, access: Access) -> list[Item]:
        size, oldest_first = min(self._unsent, ROWS_A_ROUND), self.max_rows >= 0
        items, self._beyond = round_.once(
            ("page", sight(access, self.wanted), size, self._beyond, oldest_first),
            lambda: lists.page(access, self.wanted, size, beyond=self._beyond, oldest_first=oldest_first),
        )
        self._unsent = 0 if self._beyond is None else self._unsent - size
        return items


def _encoded(item: Item, round_: Round) -> msgspec.Raw:
    return round_.once(
        ("json", item.pk, item.revision), lambda: msgspec.Raw(exactjson.encode(item_row(item, round_.catalog)))
    )


def _framed(rows: list[msgspec.Raw], removed: list[int], starts_over: bool) -> Iterator[str]:
    parts: list[list[msgspec.Raw]] = [[]]
    size = 0
    for row in rows:
        if parts[-1] and size + len(row) > FRAME_BYTES:
            parts.append([])
            size = 0
        parts[-1].append(row)
        size += len(row)
    if starts_over:
        yield exactjson.dumps({"type": "snapshot", "items": parts.pop(0)})
    for part in parts:
        if part or removed:
            yield exactjson.dumps({"type": "change", "items": part, "removed": removed})
            removed = []
