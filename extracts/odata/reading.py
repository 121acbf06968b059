"""Reads a page of rows, which PostgreSQL writes as JSON.

A page starts from the row before it, never from an offset, so the last costs what the first does.
"""

from typing import Any, NamedTuple

from django.db import DataError, OperationalError, connection, transaction
from psycopg.errors import QueryCanceled

from extracts.models import Snapshot
from extracts.odata.bookmarks import Bookmark
from extracts.odata.errors import TooComplex
from extracts.odata.question import Question
from extracts.odata.schema import Property
from extracts.odata.terms import SQL_TYPES, Edm, in_order
from tracker.common.errors import Invalid

MAX_SECONDS = 60

_SNAPSHOTS = """
    unnest(%(ids)s::bigint[], %(entities)s::text[], %(cut_offs)s::date[], %(loads)s::timestamptz[],
           %(firsts)s::int[], %(lasts)s::int[])
    WITH ORDINALITY AS snapshot (id, entity, cut_off, loaded_at, first, last, turn)
"""


class Span(NamedTuple):
    """Some of a snapshot's rows, by their positions."""

    snapshot: Snapshot
    first: int
    last: int


class Row(NamedTuple):
    snapshot_id: int
    position: int
    json: str


class Reader:
    def __init__(self, question: Question, snapshots: list[Snapshot], bookmark: Bookmark) -> None:
        self._question, self._bookmark = question, bookmark
        self._whole = [Span(each, 1, getattr(each, question.feed.row_count)) for each in snapshots]
        self._values = question.values | {"now": bookmark.now}
        self._rows = f"{question.feed.table} WHERE snapshot_id = snapshot.id AND position BETWEEN first AND last"
        self._matches = f"{self._rows} AND {question.condition or 'true'}"
        self._keys = [in_order(key.term.sql, key.term.kind) for key in question.sort_keys]

    def count(self) -> int:
        if self._question.condition is None:
            return sum(span.last for span in self._whole)
        statement = f"SELECT sum(found) FROM {_SNAPSHOTS}, LATERAL (SELECT count(*) AS found FROM {self._matches}) each"
        return int(self._run(statement, self._whole)[0][0] or 0)

    def rows(self, limit: int, *, decimals_as_text: bool) -> list[Row]:
        question, spans, skip, onward = self._question, self._whole, self._question.skip, "true"
        if question.sort_keys:
            onward = self._after_bookmark() if self._bookmark.position else onward
        elif question.condition is None:
            spans, skip = _cut(self._unread(), skip, limit), 0
        else:
            spans = self._unread()
        keys = "".join(f", {sql} AS key{i}" for i, sql in enumerate(self._keys))
        order = "".join(
            f"key{i} {'DESC NULLS LAST' if key.descending else 'NULLS FIRST'}, "
            for i, key in enumerate(question.sort_keys)
        )
        shown = ", ".join(_shown(each, decimals_as_text) for each in question.selected)
        statement = f"""
            SELECT snapshot_id, position, (SELECT row_to_json(shown)::text FROM (SELECT {shown}) shown)
            FROM (
                SELECT * FROM {_SNAPSHOTS}, LATERAL (
                    SELECT *{keys} FROM {self._matches} AND {onward} ORDER BY {order} position LIMIT {skip + limit}
                ) each
                ORDER BY {order} turn, position OFFSET {skip} LIMIT {limit}
            ) page
            ORDER BY {order} turn, position
        """
        return list(map(Row._make, self._run(statement, spans)))

    def _turn(self) -> int:
        """Where the bookmark's snapshot stands among the others."""
        ids = [span.snapshot.pk for span in self._whole]
        return ids.index(self._bookmark.snapshot_id)

    def _unread(self) -> list[Span]:
        if not self._bookmark.position:
            return self._whole
        begun, *rest = self._whole[self._turn() :]
        return [begun._replace(first=self._bookmark.position + 1), *rest]

    def _after_bookmark(self) -> str:
        """The condition for being sorted after the bookmark's row, which is still there to be asked for its keys."""
        turn, position = self._turn(), self._bookmark.position
        statement = f"SELECT each.* FROM {_SNAPSHOTS}, LATERAL (SELECT {', '.join(self._keys)} FROM {self._rows}) each"
        found = self._run(statement, [Span(self._whole[turn].snapshot, position, position)])
        if not found:
            # It has expired since it was found, which the view reports.
            return "false"
        condition = f"(turn, position) > ({turn + 1}, {position})"
        for i, key in reversed(list(enumerate(self._question.sort_keys))):
            self._values[f"key{i}"] = found[0][i]
            sql, bound = self._keys[i], f"%(key{i})s::{SQL_TYPES[key.term.kind]}"
            if found[0][i] is None:
                beyond = "false" if key.descending else f"{sql} IS NOT NULL"
            else:
                beyond = f"({sql} < ({bound})) IS NOT FALSE" if key.descending else f"{sql} > ({bound})"
            condition = f"({beyond} OR {sql} IS NOT DISTINCT FROM ({bound}) AND {condition})"
        return condition

    def _run(self, statement: str, spans: list[Span]) -> list[Any]:
        values: dict[str, Any] = self._values | {
            "ids": [span.snapshot.pk for span in spans],
            "entities": [span.snapshot.entity.code for span in spans],
            "cut_offs": [span.snapshot.cut_off for span in spans],
            "loads": [span.snapshot.source_loaded_at for span in spans],
            "firsts": [span.first for span in spans],
            "lasts": [span.last for span in spans],
        }
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                # Compiling a page's query takes longer than running it.
                cursor.execute(f"SET LOCAL jit = off; SET LOCAL statement_timeout = {round(MAX_SECONDS * 1000)}")
                cursor.execute(statement, values)
                return list(cursor.fetchall())
        except DataError as error:
            raise Invalid(f"The query cannot be worked out: {str(error).splitlines()[0]}.", code="arithmetic") from None
        except OperationalError as error:
            if isinstance(error.__cause__, QueryCanceled):
                raise TooComplex(f"The query took more than {MAX_SECONDS} seconds. Simplify it.") from None
            raise


def _cut(spans: list[Span], skip: int, limit: int) -> list[Span]:
    """Positions have no gaps, so the rows to skip need not be read."""
    kept = []
    for snapshot, first, last in spans:
        start, skip = first + skip, max(skip - (last + 1 - first), 0)
        if (taken := min(last + 1 - start, limit)) > 0:
            kept.append(Span(snapshot, start, start + taken - 1))
            limit -= taken
    return kept


def _shown(each: Property, decimals_as_text: bool) -> str:
    if each.kind is Edm.DECIMAL:
        return f'trim_scale({each.column}){"::text" if decimals_as_text else ""} AS "{each.name}"'
    return f'{each.column} AS "{each.name}"'
