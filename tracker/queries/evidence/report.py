"""An evidence pack's printable report, drawn a piece at a time."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone

from tracker.common import exactjson
from tracker.models import Alert, Item, Kind
from tracker.queries import links
from tracker.queries.evidence.pack import Cover, Pack, in_order
from tracker.queries.history import entry_rows
from tracker.queries.rows import shown_item

# Beyond these, an item's alerts are more than anyone prints. The ZIP holds them all.
MOST_ALERTS = 500
_GAP = "<!--items-->"


class Report:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self.drawn: dict[int, tuple[int, Cover | None]] = {}
        """For each item so far, its last entry in the report, and its seal."""

    def pieces(self, frame: str, request: HttpRequest | None = None) -> Iterator[str]:
        """The frame is drawn at once, while the request is still at hand."""
        before, after = render_to_string(f"evidence/{frame}.html", {"pack": self._pack}, request).split(_GAP)
        return self._between(before, after)

    def _between(self, before: str, after: str) -> Iterator[str]:
        yield before
        for item_id in self._pack.ids:
            yield from self._item(item_id)
        yield after

    def _draw(self, part: str, **context: Any) -> str:
        with timezone.override(self._pack.zone):
            return render_to_string(f"evidence/{part}.html", context)

    def _item(self, item_id: int) -> Iterator[str]:
        pack, access = self._pack, self._pack.access
        cover, item = pack.cover(item_id), access.item(item_id)
        self.drawn[item_id] = item.revision, cover
        yield self._draw(
            "item",
            **shown_item(item, access.catalog),
            links=links.of_item(access, item)[::-1],
            files=list(pack.files(item_id, item.revision)),
            cover=cover,
            agrees=pack.agrees(item),
        )
        later = Alert.objects.filter(item=item).order_by("seq").values_list("seq", flat=True)
        last = later[MOST_ALERTS - 1 :].first() or item.revision
        entries = access.entries().filter(Q(seq__lte=last) | ~Q(kind=Kind.REISSUED))
        for some in in_order(entries, item_id, item.revision):
            yield self._draw("entries", entries=entry_rows(some))
        yield from self._alerts(item, min(last, item.revision))

    def _alerts(self, item: Item, last: int) -> Iterator[str]:
        yield self._draw("alerts_heading", item=item, most=MOST_ALERTS)
        for some in in_order(Alert.objects.all(), item.pk, last):
            alerts = [(each, exactjson.loads(each.body), sha256(each.body.encode()).hexdigest()) for each in some]
            yield self._draw("alerts", alerts=alerts)
