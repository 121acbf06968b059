"""One pass over items, entries and what belongs to them, each read in the order of the items' ids."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from hashlib import sha256
from typing import Any

import msgspec
from django.db.models import DateTimeField

from tracker.common import exactjson, sql
from tracker.common.errors import Invalid
from tracker.models import Item
from tracker.queries.evidence import findings
from tracker.queries.evidence.belongings import Belongings
from tracker.queries.evidence.findings import Finding
from tracker.queries.evidence.names import Names
from tracker.queries.evidence.replay import Body, Replay


def _time(column: str) -> str:
    """PostgreSQL has times that Python cannot read. One of them must be a finding, and not end the pass."""
    return f"CASE WHEN {column} NOT BETWEEN '0002-01-01' AND '9999-01-01' THEN 'epoch' ELSE {column} END AS {column}"


_COLUMNS = (_time(each.attname) if isinstance(each, DateTimeField) else each.attname for each in Item._meta.fields)
_ITEMS = f"SELECT id AS item_id, {', '.join(_COLUMNS)} FROM tracker_item"
_ENTRIES = f"SELECT item_id, seq, {_time('at')}, user_id, kind, body, digest FROM tracker_entry"
_ALERTS = f"SELECT item_id, seq, tracker_id, {_time('received_at')}, outcome, sender, body FROM tracker_alert"
_COMMENTS = "SELECT item_id, seq, text, salt FROM tracker_comment"
_FILES = f"""
    SELECT item_id, seq, held.id, name, uploader, user_id, {_time("at")}, size, digest, state, threat,
        scan_at IS NOT NULL AS awaits_verdict
    FROM tracker_attachment held LEFT JOIN tracker_storedfile file ON file.id = file_id
"""
_LINKS = """
    SELECT source_id AS item_id, target_id, 'link' AS kind, type_id FROM tracker_link
    UNION ALL SELECT target_id, source_id, 'backlink', type_id FROM tracker_link
"""
# What reading made-up bytes can raise.
_UNREADABLE = (msgspec.DecodeError, Invalid, LookupError, TypeError, ValueError)
_END = 2**63

_bodies = msgspec.json.Decoder(Body, float_hook=exactjson.exact_number)


class _Rows:
    """Rows in the order of their items, with the next one in view."""

    def __init__(self, rows: Iterator[Any]) -> None:
        self._rows = rows
        self.next: Any = None
        self.pop()

    def pop(self) -> Any:
        row, self.next = self.next, next(self._rows, None)
        self.item: int = _END if self.next is None else self.next.item_id
        return row

    def of(self, item_id: int) -> Iterator[Any]:
        while self.item == item_id:
            yield self.pop()

    def up_to(self, item_id: int, seq: int) -> list[Any]:
        rows = []
        while self.item == item_id and self.next.seq <= seq:
            rows.append(self.pop())
        return rows


class Chains:
    """The caller holds a snapshot."""

    def __init__(self, names: Names, progress: Callable[[int], None] = lambda items: None) -> None:
        self._names, self._progress = names, progress
        self.items = self.entries = 0

    def check(self, only: int | None = None) -> Iterator[Finding]:
        """Every item, or `only` one."""
        # One item is checked in a web process, and each of its rows may take a megabyte.
        where, at_once = ("", 200) if only is None else (f"WHERE item_id = {only:d}", 10)
        with ExitStack() as stack:

            def rows(query: str, order: str = "item_id, seq") -> _Rows:
                ordered = f"SELECT * FROM ({query}) rows {where} ORDER BY {order}"
                return _Rows(stack.enter_context(sql.stream(ordered, at_once)))

            items, self._links = rows(_ITEMS, "item_id"), rows(_LINKS, "item_id")
            self._entries, self._held = rows(_ENTRIES), (rows(_ALERTS), rows(_COMMENTS), rows(_FILES))
            streams = items, self._links, self._entries, *self._held
            while (item_id := min([each.item for each in streams])) != _END:
                if items.item == item_id:
                    faults = self._item(items.pop())
                    self.items += 1
                    self._progress(self.items)
                else:
                    left = sum(1 for each in streams for _ in each.of(item_id))
                    faults = [f"it is missing, but {left:,} of its rows are left"]
                for fault in faults:
                    yield findings.of_item(item_id, fault)

    def _item(self, item: Any) -> list[str]:
        faults: list[str] = []
        replay, belongings, (alerts, comments, files) = Replay(item), Belongings(item, faults), self._held
        # Once a chain is broken, whatever else differs from it may be only a consequence.
        is_whole, seq, item_id = True, 0, item.id
        # The digests that the next entry may follow from, so that one changed entry is one finding.
        before: tuple[bytes, ...] = (b"",)
        for entry in self._entries.of(item_id):
            self.entries += 1
            if entry.seq > seq + 1:
                faults.append(f"{findings.entries(seq + 1, entry.seq - 1)} been removed")
                is_whole, before = False, ()
                for rows in self._held:
                    rows.up_to(item_id, entry.seq - 1)
            seq, text = entry.seq, entry.body.encode()
            held = alerts.up_to(item_id, seq), comments.up_to(item_id, seq), files.up_to(item_id, seq)
            follows = [sha256(digest + text).digest() for digest in before]
            try:
                body = _bodies.decode(text)
                if (body.item, body.seq) != (item_id, seq):
                    faults.append(
                        f"entry {seq} is out of order: it was written as entry {body.seq} of item {body.item}"
                    )
                    is_whole, before = False, ()
                elif follows and entry.digest not in follows:
                    faults.append(f"entry {seq} has been changed: its digest does not follow from the one before")
                    is_whole, before = False, (entry.digest, follows[0])
                else:
                    before = (entry.digest,)
                    faults += _beside(entry, body)
                    replay.apply(body, belongings.meet(body, *held))
            except _UNREADABLE:
                faults.append(f"entry {seq} has been changed: it cannot be read")
                is_whole, before = False, ()
        links = list(self._links.of(item_id))
        beyond = sum(1 for rows in self._held for _ in rows.of(item_id))
        if seq < max(item.revision, 1):
            faults.append(f"{findings.entries(seq + 1, max(item.revision, 1))} been removed")
        elif is_whole:
            if (item.revision, item.head) != (seq, before[0]):
                faults.append(f"its history ends otherwise than it says, at entry {seq}")
            if beyond:
                faults.append(f"{beyond:,} of its alerts, comments and files belong to no entry")
            belongings.finish()
            try:
                faults += replay.disagreements(self._names, links)
            except _UNREADABLE:
                faults.append("its history holds values that no action writes")
        return faults


def _beside(entry: Any, body: Body) -> list[str]:
    """Readers go by the columns beside the body."""
    columns = []
    if (entry.at, entry.user_id, entry.kind) != (body.at, body.user, body.kind):
        pairs = ("at", entry.at, body.at), ("user_id", entry.user_id, body.user), ("kind", entry.kind, body.kind)
        columns = [name for name, stored, recorded in pairs if stored != recorded]
    return [f"entry {entry.seq} has been changed: its {name} is not what was recorded" for name in columns]
