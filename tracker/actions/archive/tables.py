"""What the archive's three tables hold."""

from collections.abc import Iterator
from datetime import date

from tracker import catalog
from tracker.actions.archive.plan import date_of
from tracker.common import exactjson, sql
from tracker.models import Item
from tracker.models.archive import Archive
from tracker.queries.rows import item_row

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

_ALERTS = "SELECT item_id AS item, seq, received_at, outcome, sender, body FROM tracker_alert"
_HISTORY = """
    SELECT item_id AS item, seq, at, kind, body::json ->> 'actor' AS actor, body,
        other_audience_id AS other_audience, encode(digest, 'hex') AS digest,
        (SELECT text FROM tracker_comment WHERE item_id = entry.item_id AND seq = entry.seq) AS comment
    FROM tracker_entry entry
"""


class Contents:
    """The rows of one part. Read `items` first: the others then stop at the revisions that it found."""

    def __init__(self, archive: Archive, day: date, item_ids: list[int]) -> None:
        self._archive, self._day, self._ids = archive, day, item_ids
        self.revisions: dict[int, int] = {}

    def items(self) -> Iterator[bytes]:
        known = catalog.current()
        for item in Item.objects.filter(pk__in=self._ids).order_by("pk").iterator(_FETCHED):
            # One that has been reopened since the plan was made is left to the next run.
            if date_of(self._archive, item.opened_at, item.closed_at) == self._day:
                self.revisions[item.pk] = item.revision
                row = item_row(item, known)
                row.update(audience=item.audience_id, payload=exactjson.dumps(row["payload"]))
                yield exactjson.encode(row)

    def alerts(self) -> Iterator[bytes]:
        return self._of_items(_ALERTS)

    def history(self) -> Iterator[bytes]:
        return self._of_items(_HISTORY)

    def _of_items(self, query: str) -> Iterator[bytes]:
        """PostgreSQL writes the JSON, several times faster than we would."""
        ids, revisions = sql.array(self.revisions), sql.array(self.revisions.values())
        statement = f"""
            SELECT convert_to(row_to_json(own)::text, 'UTF8')
            FROM unnest('{ids}'::bigint[], '{revisions}'::int[]) found (id, revision),
                LATERAL ({query} WHERE item_id = found.id AND seq <= found.revision ORDER BY seq) own
        """
        with sql.stream(statement, _FETCHED) as rows:
            yield from (row for (row,) in rows)
