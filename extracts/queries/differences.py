"""What changed in one extract between two of an entity's snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any, NamedTuple

from django.db import connection

from extracts.models import Snapshot
from extracts.queries.browsing import Extract, totals
from tracker.common import sql

KINDS = ("added", "removed", "changed")

_EXACT = Context(prec=60)
_ZERO = Decimal(0)
_CHUNK = 5000


class Difference(NamedTuple):
    key: str
    before: dict[str, Any] | None
    after: dict[str, Any] | None

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def row(self) -> dict[str, Any]:
        """As it last stood."""
        return self.after or self.before or {}

    @property
    def fields(self) -> dict[str, tuple[Any, Any]]:
        """Before and after, for each that differs in a row that both have."""
        before, after = self.before, self.after
        if not (before and after):
            return {}
        return {name: (before[name], after[name]) for name in after if before[name] != after[name]}

    @property
    def moved(self) -> Decimal | None:
        """The change in its signed quantity. There is none to give if its unit has changed."""
        if "unit" in self.fields:
            return None
        before, after = (row["signed_quantity"] if row else _ZERO for row in (self.before, self.after))
        return _EXACT.subtract(after, before)


class Shift(NamedTuple):
    """Of the signed quantity of one commodity in one unit."""

    commodity: str
    unit: str
    before: Decimal
    after: Decimal
    moved: Decimal


@dataclass(frozen=True)
class Comparison:
    extract: Extract
    before: Snapshot
    after: Snapshot

    def page(self, start: int, size: int) -> tuple[list[Difference], dict[str, int]]:
        """Some differences in the order of their keys, and how many there are of each kind in all."""
        found = sql.run(
            f"""
            WITH pairs AS MATERIALIZED ({self._pairs()})
            SELECT page.*, counts.* FROM (
                SELECT count(*) - count(was), count(*) - count(now), count(was + now) FROM pairs
            ) counts LEFT JOIN (SELECT * FROM pairs ORDER BY key OFFSET %s LIMIT %s) page ON true
            ORDER BY key""",
            start,
            size,
        )
        pairs = [row[:3] for row in found if row[0] is not None]
        return self._filled(pairs), dict(zip(KINDS, found[0][3:], strict=True))

    def every(self) -> Iterator[Difference]:
        with connection.chunked_cursor() as cursor:
            cursor.execute(f"{self._pairs()} ORDER BY key")
            while pairs := cursor.fetchmany(_CHUNK):
                yield from self._filled(pairs)

    def shifts(self) -> list[Shift]:
        before, after = (
            {(each.commodity, each.unit): each.signed_quantity for each in totals(snapshot, self.extract)}
            for snapshot in (self.before, self.after)
        )
        groups = ((key, before.get(key, _ZERO), after.get(key, _ZERO)) for key in sorted(before | after))
        return [Shift(*key, was, now, _EXACT.subtract(now, was)) for key, was, now in groups]

    def _pairs(self) -> str:
        """Each differing key, with its position in either snapshot."""
        table, key = self.extract.model._meta.db_table, self.extract.key
        was, now = (", ".join(f"{side}.{name}" for name in self.extract.columns) for side in ("was", "now"))
        return f"""
            SELECT {key} AS key, was.position AS was, now.position AS now
            FROM (SELECT * FROM {table} WHERE snapshot_id = {self.before.pk:d}) was
            FULL JOIN (SELECT * FROM {table} WHERE snapshot_id = {self.after.pk:d}) now USING ({key})
            WHERE ({was}) IS DISTINCT FROM ({now})"""

    def _filled(self, pairs: Sequence[tuple[str, int | None, int | None]]) -> list[Difference]:
        before = self._rows_at(self.before, [was for _, was, _ in pairs if was])
        after = self._rows_at(self.after, [now for _, _, now in pairs if now])
        return [Difference(key, before.get(key), after.get(key)) for key, _, _ in pairs]

    def _rows_at(self, snapshot: Snapshot, positions: list[int]) -> dict[str, dict[str, Any]]:
        rows = self.extract.rows(snapshot).filter(position__in=positions).values(*self.extract.columns)
        return {row[self.extract.key]: row for row in rows}
