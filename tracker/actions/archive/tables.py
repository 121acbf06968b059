"""What the archive's three tables hold."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import msgspec
from django.db.models import OuterRef, QuerySet, Subquery

from tracker import catalog
from tracker.actions.archive.plan import date_of
from tracker.common import exactjson
from tracker.models import Alert, Comment, Entry, Item
from tracker.models.archive import Archive
from tracker.queries.rows import item_row

Row = dict[str, Any]

_TEXT, _NUMBER, _TIME = "VARCHAR", "BIGINT", "TIMESTAMPTZ"
# JSON is kept as text, so that its numbers and the bytes behind each digest stay as they are.
COLUMNS = {
    "items": {
        **dict.fromkeys(["id", "audience"], _NUMBER),
        **dict.fromkeys(["tracker", "queue", "resolution", "sym", "alertkey", "severity", "summary"], _TEXT),
        **dict.fromkeys(["payload", "assignee", "assignee_type"], _TEXT),
        **dict.fromkeys(["issue_count", "version", "revision"], _NUMBER),
        **dict.fromkeys(["opened_at", "last_alert_at", "closed_at"], _TIME),
    },
    "alerts": {"item": _NUMBER, "seq": _NUMBER, "received_at": _TIME, "outcome": _TEXT, "sender": _TEXT, "body": _TEXT},
    "history": {
        "item": _NUMBER,
        "seq": _NUMBER,
        "at": _TIME,
        "kind": _TEXT,
        "actor": _TEXT,
        "comment": _TEXT,
        "other_audience": _NUMBER,
        "body": _TEXT,
        "digest": _TEXT,
    },
}
# A row can take a megabyte or two.
_FETCHED = 100


class _Acted(msgspec.Struct, gc=False):
    actor: str


_acted = msgspec.json.Decoder(_Acted)


class Contents:
    """The rows of one part. Read `items` first: the others then stop at the revisions that it found."""

    def __init__(self, archive: Archive, day: date, item_ids: list[int]) -> None:
        self._archive, self._day, self._ids = archive, day, item_ids
        self.revisions: dict[int, int] = {}

    def items(self) -> Iterator[Row]:
        known = catalog.current()
        for item in Item.objects.filter(pk__in=self._ids).order_by("pk").iterator(_FETCHED):
            # One that has been reopened since the plan was made is left to the next run.
            if date_of(self._archive, item.opened_at, item.closed_at) == self._day:
                self.revisions[item.pk] = item.revision
                row = item_row(item, known)
                yield row | {"audience": item.audience_id, "payload": exactjson.dumps(row["payload"])}

    def alerts(self) -> Iterator[Row]:
        return self._of_items(Alert.objects.values(*COLUMNS["alerts"]))

    def history(self) -> Iterator[Row]:
        text = Subquery(Comment.objects.filter(item=OuterRef("item"), seq=OuterRef("seq")).values("text"))
        entries = Entry.objects.values("item", "seq", "at", "kind", "other_audience", "body", "digest", comment=text)
        for row in self._of_items(entries):
            yield row | {"actor": _acted.decode(row["body"]).actor, "digest": row["digest"].hex()}

    def _of_items(self, rows: QuerySet) -> Iterator[Row]:
        for row in rows.filter(item__in=list(self.revisions)).order_by("item_id", "seq").iterator(_FETCHED):
            if row["seq"] <= self.revisions[row["item"]]:
                yield row
