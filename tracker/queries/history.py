"""An item's history and alerts, newest first. The item comes from `Access.item`."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from tracker.common import exactjson
from tracker.models import Alert, Comment, Entry, Item, Kind
from tracker.models.history import ACTIVITY

Row = dict[str, Any]

_MOST_NEWS = 5


def entries(item: Item, limit: int, before: int | None = None) -> list[Row]:
    return _entry_rows(item, _page(Entry.objects.filter(item=item), limit, before))


def activity(item: Item, limit: int, before: int | None = None) -> list[Row]:
    """History without its reissues, at the same cost however many there are."""
    later = _page(Entry.objects.filter(ACTIVITY, item=item), limit, before)
    found = later.union(Entry.objects.filter(item=item, seq=1), all=True)
    return _entry_rows(item, found.order_by("-seq")[:limit])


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


def _entry_rows(item: Item, found: QuerySet[Entry]) -> list[Row]:
    comments = Comment.objects.filter(item=item, seq__in=[entry.seq for entry in found])
    texts = dict(comments.values_list("seq", "text"))
    rows = []
    for entry in found:
        body = exactjson.loads(entry.body)
        row = {name: body[name] for name in ("seq", "kind", "actor", "version", "data")}
        row |= {"at": datetime.fromisoformat(body["at"]), "comment": texts.get(entry.seq)}
        rows.append(row | {"description": describe(row), "digest": entry.digest.hex()})
    return rows


def describe(row: Row) -> str:
    """What an entry's actor did, as the rest of a sentence that starts with their name."""
    data = row["data"]
    assigned = f"assigned it to {data['assignee']}" if data.get("assignee") else "left it unassigned"
    match row["kind"]:
        case Kind.CREATED:
            return f"{'raised' if 'alert_digest' in data else 'created'} it in {data['queue']}"
        case Kind.REISSUED:
            return f"reissued it, making {data['issue_count']:,} alerts"
        case Kind.SEVERITY_RAISED:
            return f"raised its severity from {data['from']} to {data['to']}"
        case Kind.TRANSITIONED | Kind.REOPENED:
            verb = "reopened" if row["kind"] == Kind.REOPENED else "moved"
            resolved = f" as {data['resolution']}" if data["resolution"] else ""
            also = f" and {assigned}" if "assignee" in data else ""
            return f"{verb} it from {data['from']} to {data['to']}{resolved}{also}"
        case Kind.ASSIGNED:
            return assigned
        case Kind.COMMENTED:
            return "commented"
        case Kind.EDITED:
            return f"edited {', '.join(data['after'])}"
        case Kind.OVERDUE:
            return f"marked it overdue in {data['queue']}"
    return str(row["kind"])


def news_since(item: Item, version: int) -> str:
    """Sentences on the latest changes that made the item's version outgrow `version`."""
    decisive = Entry.objects.filter(ACTIVITY, item=item).exclude(kind__in=[Kind.COMMENTED, Kind.OVERDUE])
    rows = _entry_rows(item, _page(decisive, _MOST_NEWS, None))
    return " ".join(f"{row['actor']} {row['description']}." for row in reversed(rows) if row["version"] > version)
