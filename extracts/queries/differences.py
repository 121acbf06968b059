"""What changed in one extract between two of an entity's snapshots."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import lru_cache
from itertools import chain
from struct import iter_unpack
from typing import Any, NamedTuple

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
        if self.before and self.after and self.before["unit"] != self.after["unit"]:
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
        was, now = _positions(self)
        added, removed = was.count(0), now.count(0)
        counts = dict(zip(KINDS, (added, removed, len(was) - added - removed), strict=True))
        return self._filled(was[start : start + size], now[start : start + size]), counts

    def every(self) -> Iterator[Difference]:
        was, now = _positions(self)
        for start in range(0, len(was), _CHUNK):
            yield from self._filled(was[start : start + _CHUNK], now[start : start + _CHUNK])

    def shifts(self) -> list[Shift]:
        before, after = (
            {(each.commodity, each.unit): each.signed_quantity for each in totals(snapshot, self.extract)}
            for snapshot in (self.before, self.after)
        )
        groups = ((key, before.get(key, _ZERO), after.get(key, _ZERO)) for key in sorted(before | after))
        return [Shift(*key, was, now, _EXACT.subtract(now, was)) for key, was, now in groups]

    def _filled(self, was: Sequence[int], now: Sequence[int]) -> list[Difference]:
        before, after, key = self._rows_at(self.before, was), self._rows_at(self.after, now), self.extract.key
        return [
            Difference((after.get(new) or before[old])[key], before.get(old), after.get(new))
            for old, new in zip(was, now, strict=True)
        ]

    def _rows_at(self, snapshot: Snapshot, positions: Sequence[int]) -> dict[int, dict[str, Any]]:
        columns, table = self.extract.columns, self.extract.model._meta.db_table
        rows = sql.run(
            f"SELECT {', '.join(columns)}, position FROM {table} WHERE snapshot_id = %s AND position = ANY(%s::int[])",
            snapshot.pk,
            sql.array(positions),
        )
        return {row[-1]: dict(zip(columns, row, strict=False)) for row in rows}


@lru_cache(maxsize=4)
def _positions(compared: Comparison) -> tuple[Sequence[int], Sequence[int]]:
    """Where each differing key is in either snapshot, or 0. Snapshots never change, so later pages reuse this."""
    extract = compared.extract
    table, key = extract.model._meta.db_table, extract.key
    was, now = (", ".join(f"{side}.{name}" for name in extract.columns) for side in ("was", "now"))
    ((packed,),) = sql.run(
        f"""
        SELECT string_agg(int4send(coalesce(was.position, 0)) || int4send(coalesce(now.position, 0)), '' ORDER BY {key})
        FROM (SELECT * FROM {table} WHERE snapshot_id = %s) was
        FULL JOIN (SELECT * FROM {table} WHERE snapshot_id = %s) now USING ({key})
        WHERE ({was}) IS DISTINCT FROM ({now})""",
        compared.before.pk,
        compared.after.pk,
    )
    both = array("i", chain.from_iterable(iter_unpack(">ii", packed or b"")))
    return both[::2], both[1::2]
