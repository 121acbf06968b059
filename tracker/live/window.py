"""The desk's list: the items of a view as HTML, with the queues' counts and word of the open item."""

import time
from collections.abc import Mapping
from typing import Any

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.web import whole_number
from tracker.live import drawing
from tracker.live.listing import Folding, Listed, Listing
from tracker.live.round import Round
from tracker.queries import groups, links, lists
from tracker.queries.filters import ItemFilter
from tracker.queries.links import Linked
from tracker.queries.views import ItemView, usual_filters

# Drawing rows holds up every other viewer, so a long list arrives over several rounds.
ROWS_A_ROUND = 200
HEARTBEAT_SECONDS = 4
LINKS_SHOWN = 200
_AWAKE = ItemFilter(snoozed="false")


class Window:
    """`query` is the desk's own: a view, which groups are folded, and the `item` that is open beside the list."""

    def __init__(self, query: Mapping[str, Any]) -> None:
        self.view = ItemView.parse(query)
        self.wanted = self.view.wanted
        self.item_id = whole_number(query.get("item") or 0, "item", 0, lists.MAX_ID)
        # The page numbers its changes of view, and so can tell when the list that it asked for has come.
        self._turn = whole_number(query.get("turn") or 0, "turn", 0, lists.MAX_ID)
        self._folding, self._holds = Folding.parse(query), bool(query.get("hold"))
        self._listing = Listing(self.view)
        self._listed: Listed | None = None
        # The rows that the page has as they now are.
        self._held: set[int] = set()
        self._sent: dict[str, Any] = {}
        self._head = ""
        self._item: list[int] | None = None
        self._linked: list[Linked] = []
        self._sent_at = 0.0
        self._is_behind = True

    def continue_from(self, previous: "Window") -> None:
        """Neither read nor send again what the same page already has. Opening an item then costs the list nothing."""
        self._sent = {name: value for name, value in previous._sent.items() if name not in ("item", "linked")}
        if self.view.columns == previous.view.columns:
            self._held = previous._held
        if self.view.query == previous.view.query:
            self._listing, self._head = previous._listing, previous._head
            if self._folding == previous._folding and self._holds >= previous._holds:
                self._listed = previous._listed
        elif self.view.identity == previous.view.identity:
            self._listing.unfold = previous._listing.unfold

    def notice(self, changed: frozenset[int]) -> None:
        if not changed:
            return
        self._is_behind, self._listed = True, None
        self._held -= changed
        self._listing.notice(changed)
        if self.item_id in changed or any(each.other.pk in changed for each in self._linked):
            self._item = None

    def frames(self, round_: Round, access: Access) -> list[str]:
        is_current = not self._is_behind and self._sent.get("catalog") == access.catalog.epoch
        news = {} if is_current else self.news(round_, access, ROWS_A_ROUND)
        # A frame with no news tells the page that it is still up to date.
        if not news and time.monotonic() < self._sent_at + HEARTBEAT_SECONDS:
            return []
        self._sent_at = time.monotonic()
        return [exactjson.dumps({"type": "news", **news})]

    def news(self, round_: Round, access: Access, most_rows: int | None = None) -> dict[str, Any]:
        """Whatever differs from what was last sent. The first time, that is everything."""
        if self._sent.get("catalog") != access.catalog.epoch:
            self._held, self._item, self._listed = set(), None, None
            self._listing.forget()
        if self._listed is None:
            self._listed = self._listing.read(round_, access, self._folding, holds=self._holds)
        return self._differences(round_, access, self._listed, most_rows)

    def _differences(self, round_: Round, access: Access, listed: Listed, most_rows: int | None) -> dict[str, Any]:
        self._held.intersection_update(listed.order)
        outdated = [pk for pk in listed.order if pk not in self._held]
        due = outdated[:most_rows]
        rows = drawing.rows(round_, access, self.view, due)
        state = {
            "catalog": access.catalog.epoch,
            "turn": self._turn,
            "view": self._described(access, listed.fault),
            # Rows that are yet to be drawn too, or a page that has them from before would drop them meanwhile.
            "order": listed.order,
            "groups": listed.groups,
            "total": listed.summary,
            "matches": str(listed.total),
            "has_more": len(listed.order) < listed.total.number or not listed.total.is_exact,
            "can_grow": listed.can_grow,
            "counts": round_.once(("counts", access.audiences), lambda: _counts(round_, access)),
            "item": self._open_item(access),
            "linked": links.versions(self._linked),
        }
        news = {name: value for name, value in state.items() if name not in self._sent or self._sent[name] != value}
        self._held.update(due)
        self._sent, self._is_behind = state, len(due) < len(outdated)
        return news | {"rows": rows} if rows else news

    def _described(self, access: Access, fault: str) -> dict[str, Any]:
        view = self.view
        self._head = self._head or drawing.head(view)
        return {
            # The page starts its list afresh when this differs.
            "key": f"{view.identity} {sorted(access.audiences)}",
            "query": view.query,
            "head": self._head,
            "hint": fault or " ".join(self.wanted.hints),
            "usual": usual_filters(self.wanted),
            "layout": "own" if view.has_own_columns else "one-tracker" if self.wanted.tracker else "usual",
            "unfold": self._listing.unfold,
            "groups_by_size": groups.is_by_size(view),
        }

    def _open_item(self, access: Access) -> list[int] | None:
        """Its id and revision, from which the page knows when to fetch it again."""
        if self.item_id and self._item is None:
            item = access.items().filter(pk=self.item_id).only("revision").first()
            self._item = [self.item_id, item.revision if item else 0]
            self._linked = links.of_item(access, item, LINKS_SHOWN) if item else []
        return self._item


def _counts(round_: Round, access: Access) -> dict[str, str]:
    """For each queue, and for each tracker's open queues together. Like the lists, they leave out what is snoozed."""
    by_queue = round_.counts.by_queue(access, _AWAKE)
    counts = {f"queue-{pk}": count for pk, count in by_queue.items()}
    for tracker in access.trackers:
        queues = access.catalog.queues_of[tracker.pk]
        counts[f"tracker-{tracker.pk}"] = sum(by_queue[queue.pk] for queue in queues if not queue.is_final)
    return {name: f"{count:,}" for name, count in counts.items()}
