"""An item's history and alerts, newest first. The item comes from `Access.item`."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from tracker.access import Access
from tracker.common import exactjson
from tracker.models import Alert, Comment, Entry, Item, Kind
from tracker.models.history import ACTIVITY
from tracker.queries.descriptions import describe

Row = dict[str, Any]

_MOST_NEWS = 5
_DECISIVE = [Kind.TRANSITIONED, Kind.REOPENED, Kind.ASSIGNED, Kind.SEVERITY_RAISED, Kind.EDITED, Kind.RESTATED]


def entries(access: Access, item: Item, limit: int, before: int | None = None) -> list[Row]:
    return entry_rows(_page(access.entries().filter(item=item), limit, before))


def activity(access: Access, item: Item, limit: int, before: int | None = None) -> list[Row]:
    """History without its reissues, at the same cost however many there are."""
    later = _page(access.entries().filter(ACTIVITY, item=item), limit, before)
    found = later.union(Entry.objects.filter(item=item, seq=1), all=True)
    return entry_rows(found.order_by("-seq")[:limit])


def alerts(item: Item, limit: int, before: int | None = None) -> list[Row]:
    return [
        {
            "seq": alert.seq,
            "outcome": alert.outcome,
            "sender": alert.sender,
            "received_at": alert.received_at,
            **exactjson.loads(alert.body),
        }
        for alert in _page(Alert.objects.filter(item=item), limit, before)
    ]


def _page(rows: QuerySet, limit: int, before: int | None) -> QuerySet:
    return (rows if before is None else rows.filter(seq__lt=before)).order_by("-seq")[:limit]


def entry_rows(entries: Iterable[Entry]) -> list[Row]:
    """The entries, of any items, come from `Access.entries`."""
    found = list(entries)
    with_text = [entry for entry in found if '"comment_digest"' in entry.body]
    comments = Comment.objects.filter(item__in={e.item_id for e in with_text}, seq__in={e.seq for e in with_text})
    texts = {(item_id, seq): text for item_id, seq, text in comments.values_list("item", "seq", "text")}
    rows = []
    for entry in found:
        body = exactjson.loads(entry.body)
        row = {name: body[name] for name in ("seq", "kind", "actor", "version", "data")}
        row |= {"at": datetime.fromisoformat(body["at"]), "comment": texts.get((entry.item_id, entry.seq))}
        rows.append(row | {"description": describe(row["kind"], row["data"]), "digest": entry.digest.hex()})
    return rows


def news_since(item: Item, version: int) -> str:
    """Sentences on the latest changes that made the item's version outgrow `version`."""
    decisive = Entry.objects.filter(ACTIVITY, item=item, kind__in=_DECISIVE)
    rows = entry_rows(_page(decisive, _MOST_NEWS, None))
    return " ".join(f"{row['actor']} {row['description']}." for row in reversed(rows) if row["version"] > version)
