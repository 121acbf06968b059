"""The desk's list: the first or last so many items that match, as HTML, with the queues' counts."""

import time
from collections.abc import Mapping
from typing import Any

from django.template.loader import get_template

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.web import whole_number
from tracker.live.round import Round, sight
from tracker.live.subscription import DEFAULT_MAX_ROWS
from tracker.queries import links, lists
from tracker.queries.filters import ItemFilter
from tracker.queries.links import Linked
from tracker.queries.rows import shown_item

MOST_ROWS = 5000
# Drawing rows holds up every other viewer, so a long list arrives over several rounds.
ROWS_A_ROUND = 500
HEARTBEAT_SECONDS = 4
LINKS_SHOWN = 200


class Window:
    """`query` is the desk's own: a filter, `max_rows`, and the `item` that is open beside the list."""

    def __init__(self, query: Mapping[str, Any]) -> None:
        given = dict(query.items())
        self.max_rows = whole_number(given.pop("max_rows", "") or DEFAULT_MAX_ROWS, "max_rows", -(10**9), 10**9)
        self.item_id = whole_number(given.pop("item", "") or 0, "item", 0, lists.MAX_ID)
        if not given.get("queue"):
            given.setdefault("state", "open")
        self.wanted = ItemFilter.parse(given)
        self._held: dict[int, int] = {}
        self._sent: dict[str, Any] = {}
        self._item: list[int] | None = None
        self._linked: list[Linked] = []
        # While the list shows every match, only those and what has changed since can match now. That spares
        # searching the whole table, every round, for a filter that few items pass.
        self._candidates: frozenset[int] | None = None
        self._sent_at = 0.0
        self._is_behind = True

    def continue_from(self, previous: "Window") -> None:
        """Do not send again the rows that the same page already has."""
        self._held, self._sent = previous._held, {"catalog": previous._sent.get("catalog")}

    def notice(self, changed: frozenset[int]) -> None:
        self._is_behind |= bool(changed)
        if changed and (self.item_id in changed or any(each.other.pk in changed for each in self._linked)):
            self._item = None
        if self._candidates is not None and changed:
            self._candidates = self._candidates | changed if len(self._candidates) + len(changed) <= MOST_ROWS else None

    def frames(self, round_: Round, access: Access) -> list[str]:
        is_current = not self._is_behind and self._sent.get("catalog") == access.catalog.epoch
        news = {} if is_current else self.news(round_, access, ROWS_A_ROUND)
        # A frame with no news tells the page that it is still up to date.
        if not news and time.monotonic() < self._sent_at + HEARTBEAT_SECONDS:
            return []
        self._sent_at = time.monotonic()
        return [exactjson.dumps({"type": "news", **news})]

    def news(self, round_: Round, access: Access, most_rows: int = MOST_ROWS) -> dict[str, Any]:
        """Whatever differs from what was last sent. The first time, that is everything."""
        if self._sent.get("catalog") != access.catalog.epoch:
            self._held, self._item, self._candidates = {}, None, None
        size = min(abs(self.max_rows) or MOST_ROWS, MOST_ROWS)
        revisions, total = round_.once(
            ("window", sight(access, self.wanted), self.max_rows), lambda: self._read(round_, access, size)
        )
        self._candidates = frozenset(revisions) if len(revisions) < size else None
        outdated = [pk for pk, revision in revisions.items() if self._held.get(pk) != revision]
        self._is_behind = len(outdated) > most_rows
        rows = _drawn(round_, access, {pk: revisions[pk] for pk in outdated[:most_rows]})
        self._held = {
            pk: revision if pk in rows else self._held[pk]
            for pk, revision in revisions.items()
            if pk in rows or pk in self._held
        }
        state = {
            "catalog": access.catalog.epoch,
            # Rows that are yet to be drawn too, or a page that has them from before would drop them meanwhile.
            "order": list(revisions),
            "view": {"oldest_first": self.max_rows > 0, "audiences": sorted(access.audiences)},
            "total": f"{len(revisions):,} of {total}",
            "counts": round_.once(("counts", access.audiences), lambda: _counts(round_, access)),
            "item": self._open_item(access),
            "linked": links.versions(self._linked),
        }
        news = {name: value for name, value in state.items() if name not in self._sent or self._sent[name] != value}
        self._sent = state
        return news | {"rows": rows} if rows else news

    def _read(self, round_: Round, access: Access, size: int) -> tuple[dict[int, int], lists.Total]:
        oldest_first = self.max_rows > 0
        if self._candidates is None or self.wanted.is_by_place_only:
            ids = lists.page_ids(access, self.wanted, size, oldest_first=oldest_first)
        else:
            matching = self.wanted.matching(access).filter(pk__in=self._candidates)
            ids = sorted(matching.values_list("pk", flat=True), reverse=not oldest_first)[:size]
        found = dict(access.items().filter(pk__in=ids).values_list("pk", "revision"))
        total = (
            lists.Total(len(ids), True) if len(ids) < size else lists.total(access, self.wanted, round_.counts, size)
        )
        return {pk: found[pk] for pk in ids}, total

    def _open_item(self, access: Access) -> list[int] | None:
        """Its id and revision, from which the page knows when to fetch it again."""
        if self.item_id and self._item is None:
            item = access.items().filter(pk=self.item_id).only("revision").first()
            self._item = [self.item_id, item.revision if item else 0]
            self._linked = links.of_item(access, item, LINKS_SHOWN) if item else []
        return self._item


def _drawn(round_: Round, access: Access, revisions: dict[int, int]) -> dict[int, str]:
    """A row looks the same to all who may see it, so each is drawn once a round."""
    drawn: dict[tuple[int, int], str] = round_.once("rows", dict)
    if missing := [pk for pk, revision in revisions.items() if (pk, revision) not in drawn]:
        template = get_template("tracker/row.html")
        for item in access.items().filter(pk__in=missing).defer("payload", "edits"):
            drawn[item.pk, revisions[item.pk]] = template.render(shown_item(item, access.catalog))
    return {pk: drawn[pk, revision] for pk, revision in revisions.items()}


def _counts(round_: Round, access: Access) -> dict[str, str]:
    """For each queue, and for each tracker's open queues together."""
    by_queue = round_.counts.by_queue(access)
    counts = {f"queue-{pk}": count for pk, count in by_queue.items()}
    for tracker in access.trackers:
        queues = access.catalog.queues_of[tracker.pk]
        counts[f"tracker-{tracker.pk}"] = sum(by_queue[queue.pk] for queue in queues if not queue.is_final)
    return {name: f"{count:,}" for name, count in counts.items()}
