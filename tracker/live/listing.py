"""Which items the desk's list shows, in what order and groups."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.live.round import Round, sight
from tracker.queries import groups, lists
from tracker.queries.groups import Group, Member
from tracker.queries.patience import TooSlow
from tracker.queries.views import ItemView

MOST_ROWS = 5000
MOST_HELD = 2 * MOST_ROWS
RETRY_SECONDS = 60
_KEYS = msgspec.json.Decoder(frozenset[str])


@dataclass(frozen=True)
class Folding:
    unfold: str
    """`all` or `none`. Until that is chosen, groups are unfolded if all their rows fit in the list."""
    others: frozenset[str]

    @classmethod
    def parse(cls, query: Mapping[str, Any]) -> Self:
        unfold, others = query.get("unfold", ""), query.get("except") or "[]"
        if unfold not in ("", "all", "none"):
            raise Invalid("unfold is all or none.")
        try:
            return cls(unfold, exactjson.loads(str(others), _KEYS))
        except Invalid:
            raise Invalid("except is a JSON list of the keys of groups.") from None

    def shows(self, group: Group) -> bool:
        return (self.unfold == "all") != (group.key in self.others)


class Listed(NamedTuple):
    order: list[int]
    total: lists.Total
    can_grow: bool
    groups: list[dict[str, Any]] | None = None
    summary: str = ""
    fault: str = ""


class Listing:
    """Remembers enough of the last read to make the next one cheap."""

    def __init__(self, view: ItemView) -> None:
        self.view = view
        self.size = min(abs(view.max_rows) or MOST_ROWS, MOST_ROWS)
        self.unfold = ""
        self._shown: frozenset[int] = frozenset()
        self._changes = 0
        self._fault, self._stopped_until = "", 0.0
        self._members: dict[int, Member] = {}
        # While a read finds every match, only those and what has changed since can match now. That spares
        # searching the whole table, every round, for a filter that few items pass.
        self._candidates: frozenset[int] | None = None

    def notice(self, changed: frozenset[int]) -> None:
        self._changes += len(changed)
        for pk in self._members.keys() & changed:
            del self._members[pk]
        if self._candidates is not None:
            self._candidates = self._candidates | changed if len(self._candidates) + len(changed) <= MOST_ROWS else None

    def forget(self) -> None:
        self._candidates = None

    def read(self, round_: Round, access: Access, folding: Folding, *, holds: bool) -> Listed:
        """While the reader `holds` the list, new items lengthen it instead of pushing out its last rows."""
        if time.monotonic() >= self._stopped_until:
            try:
                return self._read(round_, access, folding, holds)
            except TooSlow as refusal:
                self._fault, self._stopped_until = refusal.detail, time.monotonic() + RETRY_SECONDS
        return Listed([], lists.Total(0, True), False, summary="Stopped", fault=self._fault)

    def _read(self, round_: Round, access: Access, folding: Folding, holds: bool) -> Listed:
        if self.view.group:
            listed = self._grouped(round_, access, folding, holds)
        else:
            limit = min(max(self.size, len(self._shown) + self._changes), MOST_HELD) if holds else self.size
            ids, total = self._matches(round_, access, limit)
            order = self._cut(ids, holds)
            listed = Listed(order, total, len(order) < min(total.number + (not total.is_exact), MOST_ROWS))
        self._shown, self._changes = frozenset(listed.order), 0
        return listed._replace(summary=listed.summary or f"{len(listed.order):,} of {listed.total}")

    def _cut(self, ids: list[int], holds: bool) -> list[int]:
        last = next((place for place in range(len(ids), 0, -1) if ids[place - 1] in self._shown), 0) if holds else 0
        return ids[: max(self.size, last)]

    def _matches(self, round_: Round, access: Access, limit: int) -> tuple[list[int], lists.Total]:
        wanted, sort, oldest_first = self.view.wanted, self.view.sort, self.view.max_rows > 0
        among = None if wanted.is_by_place_only else self._candidates

        def read() -> tuple[list[int], lists.Total]:
            counts = round_.counts
            return lists.counted(access, wanted, limit, counts, oldest_first=oldest_first, sort=sort, among=among)

        ids, total = round_.once(("matches", sight(access, wanted), sort, oldest_first, limit), read)
        self._candidates = frozenset(ids) if len(ids) < limit else None
        return ids, total

    def _grouped(self, round_: Round, access: Access, folding: Folding, holds: bool) -> Listed:
        ids, total = self._matches(round_, access, groups.MOST_GROUPED)
        known = self._members | groups.members(access, self.view, [pk for pk in ids if pk not in self._members])
        self._members = {pk: known[pk] for pk in ids if pk in known}
        is_whole = total.is_exact and total.number <= len(ids)
        found, count = groups.gather(access, self.view, self._members, None if is_whole else round_.counts)
        self.unfold = folding.unfold or self.unfold or ("all" if len(ids) <= self.size else "none")
        folding = Folding(self.unfold, folding.others)

        order: list[int] = []
        described, can_grow = [], False
        for group in found:
            shown = self._cut(group.ids, holds)[: MOST_ROWS - len(order)] if folding.shows(group) else []
            order += shown
            can_grow |= 0 < len(shown) < len(group.ids)
            described.append(group.described | {"shown": len(shown)})
        summary = f"{total} in {count:,}{'' if is_whole else ' or more'} group{'s' * (count != 1 or not is_whole)}"
        if len(found) < count:
            summary += f", {len(found):,} listed"
        return Listed(order, total, can_grow and len(order) < MOST_ROWS, described, summary)
