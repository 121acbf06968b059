"""Everything that a view matches, as a file."""

from array import array
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from django.db.models import QuerySet
from django.http import FileResponse
from django.utils import timezone

from tracker.access import Access
from tracker.common import clock
from tracker.common.errors import Forbidden
from tracker.common.tables import writing
from tracker.models import Item
from tracker.queries import patience
from tracker.queries.columns import COLUMNS, Column, Row, Value
from tracker.queries.filters import ItemFilter
from tracker.queries.sorting import Sort

EVERY_COLUMN = tuple(column for name, column in COLUMNS.items() if name != "age")

_TIMES = ("opened", "entered", "last_alert", "closed", "age")
_SEARCH_SECONDS = 60
_IDS_AT_ONCE = 20_000
_ITEMS_AT_ONCE = 500
_ID_BYTES = 8


def download(
    access: Access, wanted: ItemFilter, order: Sort, columns: Sequence[Column], kind: str, among: Sequence[int] = ()
) -> FileResponse:
    """The items and their order are fixed first, so that none comes twice or is missed while others are worked."""
    writing.require_kind(kind)
    zone = access.zone
    # A file has no age that stays true, so that column is the time that it counts from.
    columns = list(dict.fromkeys(COLUMNS["opened"] if each.name == "age" else each for each in columns))
    header = [f"{each.label} ({zone.key})" if each.name in _TIMES else each.label for each in columns]
    name = f"{wanted.tracker or 'items'} {clock.now().astimezone(zone):%Y-%m-%d %H%M}"
    ids = TemporaryFile()  # noqa: SIM115 - the rows close it
    try:
        items = wanted.matching(access).filter(pk__in=among) if among else wanted.matching(access)
        count = _fix_ids(order.ordered(items, access.catalog), ids)
        if kind == "xlsx":
            writing.require_room_in_sheet(count)
    except Exception:
        ids.close()
        raise
    rows = _rows(access, columns, ids)
    with timezone.override(zone):
        if kind == "csv":
            return writing.csv_stream(name, header, rows)
        return writing.table_download(name, kind, header, ([*map(_wall_clock, row)] for row in rows))


def _fix_ids(ordered: QuerySet[Item], file: IO[bytes]) -> int:
    with patience.limited(_SEARCH_SECONDS):
        found = ordered.values_list("pk", flat=True).iterator(_IDS_AT_ONCE)
        while some := array("q", islice(found, _IDS_AT_ONCE)):
            file.write(some)
    count = file.tell() // _ID_BYTES
    file.seek(0)
    return count


def _rows(began: Access, columns: Sequence[Column], ids: IO[bytes]) -> Iterator[list[Value]]:
    """Each batch is a query of its own, so a client that stops reading holds nothing in the database."""
    unread = () if any(column.is_payload for column in columns) else ("payload", "edits")
    with ids:
        while some := array("q", ids.read(_ITEMS_AT_ONCE * _ID_BYTES)):
            access = Access(began.actor)
            if not access.audiences >= began.audiences & access.catalog.audiences:
                raise Forbidden("Your access changed during the export. Ask for it again.")
            items = access.items().defer(*unread).in_bulk(some.tolist())
            for row in (Row(items[pk], access.catalog.knowing(items[pk])) for pk in some):
                yield [column.value(row) for column in columns]


def _wall_clock(value: Value) -> Value:
    """A spreadsheet's times have no zone, so the heading names it."""
    return timezone.make_naive(value).replace(microsecond=0) if isinstance(value, datetime) else value
