"""The source `file`: the loads that are in force, each an immutable Parquet file with all the columns that it had."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from limits.cubes.duck import NUMBER, file_literal, literal
from limits.models import Load, Part
from tracker.common import storage, tables
from tracker.common.cubes import Dated, Query, Spec
from tracker.common.errors import Unavailable


def name_of(stored_as: UUID) -> str:
    return f"facts/{stored_as}.parquet"


def path_of(stored_as: UUID) -> Path:
    try:
        return storage.files().readable_path(name_of(stored_as))
    except OSError as error:
        raise Unavailable(f"A file of facts cannot be fetched: {error}", code="source_failed") from error


def stored_column(kind: str, name: str) -> str:
    """`kind` is "texts" or "numbers". In hexadecimal, a user's name needs no quoting."""
    return f"{kind}_{tables.fold(name).encode().hex()}"


class _Held(NamedTuple):
    load: int
    slice: str
    rows: int
    digest: str
    loaded_at: datetime


class Files:
    def __init__(self, spec: Spec) -> None:
        self._wanted = [("texts", name) for name in spec.texts] + [("numbers", name) for name in spec.numbers]
        self._parts: dict[date, list[_Held]] = defaultdict(list)
        parts = Part.objects.filter(cube__server=spec.server, cube__name=spec.name, in_force=True).order_by("slice")
        for day, *held in parts.values_list("day", "load", "slice", "rows", "digest", "load__loaded_at"):
            self._parts[day].append(_Held._make(held))

    def dates(self) -> Iterator[Dated]:
        for day, parts in self._parts.items():
            digest = hashlib.sha256(" ".join(part.digest for part in parts).encode()).hexdigest()[:32]
            yield Dated(day, sum(part.rows for part in parts), digest, max(part.loaded_at for part in parts))

    def facts(self, days: Collection[date]) -> Query:
        days_of: dict[int, list[date]] = defaultdict(list)
        for day in days:
            for part in self._parts[day]:
                days_of[part.load].append(day)
        alike: dict[tuple[str, ...], dict[Load, list[date]]] = defaultdict(dict)
        for load in Load.objects.filter(pk__in=days_of).defer("notes"):
            alike[tuple(_column(load, *each) for each in self._wanted)][load] = days_of[load.pk]
        return Query(" UNION ALL ".join(_select(columns, loads) for columns, loads in alike.items()))


def _column(load: Load, kind: str, name: str) -> str:
    """A column that the cube has gained since fails the queries that use it, and no others."""
    if tables.fold(name) in getattr(load, kind):
        return stored_column(kind, name)
    lack = f"A loaded file has no column {tables.quote(name)}{' of numbers' * (kind == 'numbers')}. Load it again."
    return f"error({literal(lack)})::{'VARCHAR' if kind == 'texts' else NUMBER}"


def _select(columns: tuple[str, ...], loads: dict[Load, list[date]]) -> str:
    paths = ", ".join(file_literal(path_of(load.stored_as)) for load in loads)
    select = f"SELECT {', '.join(('day', *columns))} FROM read_parquet([{paths}], hive_partitioning = false)"
    if all(len(days) == load.dates for load, days in loads.items()):
        return select
    every = [day for days in loads.values() for day in days]
    # As one text for each load, since 10,000 literals are slow to parse.
    listed = ", ".join(f"('{load.stored_as}', '{' '.join(map(str, days))}')" for load, days in loads.items())
    chosen = f"SELECT id, unnest(string_split(days, ' '))::DATE FROM (VALUES {listed}) listed(id, days)"
    return f"{select} WHERE day BETWEEN '{min(every)}' AND '{max(every)}' AND (stored_as, day) IN ({chosen})"


@contextmanager
def open_files(spec: Spec) -> Iterator[Files]:
    yield Files(spec)
