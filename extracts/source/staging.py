"""Temporary tables that hold a load while it is checked. All of this belongs in one transaction."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from extracts.models import Book, Contract, Lot, Movement
from extracts.source.layout import CONTRACTS, LAYOUTS, LISTED, LOTS, MOVEMENTS, QUANTITY, Layout, Rows
from tracker.common import sql

_NOISE = re.compile(r"[\s._-]+")


@dataclass
class Staged:
    origins: dict[str, str] = field(default_factory=dict)
    """By table, its file or view."""
    skipped: list[str] = field(default_factory=list)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """By entity's code and then by table, how many rows there are."""


@contextmanager
def staging(source: Callable[[Layout], Rows]) -> Iterator[Staged]:
    staged = Staged()
    for layout in LAYOUTS:
        _stage(layout, source(layout), staged)
    yield staged
    sql.run(f"DROP TABLE {', '.join(layout.staged for layout in LAYOUTS)}")


def store(books: Sequence[Book]) -> None:
    """Copy each entity's rows into its book."""
    for layout, model, key in ((CONTRACTS, Contract, "contract"), (LOTS, Lot, "lot"), (MOVEMENTS, Movement, "line")):
        columns = [name for name in dict.fromkeys([key, *layout.columns]) if name != "entity"]
        values = ["nullif(has_title, '')::boolean" if name == "has_title" else name for name in columns]
        sql.run(
            f"INSERT INTO {model._meta.db_table} (book_id, {', '.join(columns)}) "
            f"SELECT book_id, {', '.join(values)} FROM {layout.staged} "
            f"JOIN unnest(%s::bigint[], %s::text[]) books (book_id, entity) USING (entity) ORDER BY book_id, {key}",
            [book.pk for book in books],
            [book.entity.code for book in books],
        )


def _stage(layout: Layout, rows: Rows, staged: Staged) -> None:
    columns = [
        *(f'{name} text COLLATE "C"' for name in layout.texts),
        *(f"{name} date" for name in layout.dates),
        f"{QUANTITY} numeric",
    ]
    sql.run(f"CREATE TEMPORARY TABLE {layout.staged} (line integer, {', '.join(columns)})")
    sql.copy(f"{layout.staged} (line, {', '.join(layout.columns)})", _respelt(layout, rows))
    sql.run(f"ANALYZE {layout.staged} (entity, {layout.texts[1]})")
    staged.origins[layout.name] = rows.origin
    staged.skipped += rows.skipped
    for code, count in sql.run(f"SELECT entity, count(*) FROM {layout.staged} GROUP BY entity"):
        staged.counts.setdefault(code, {each.name: 0 for each in LAYOUTS})[layout.name] = count


def _respelt(layout: Layout, rows: Rows) -> Iterator[list[Any]]:
    listed = [(index, name) for index, name in enumerate(layout.columns, 1) if name in LISTED]
    for row in map(list, rows.rows):
        row[1] = row[1].upper()
        for index, name in listed:
            row[index] = _spelling(name, row[index])
        yield row


@lru_cache(maxsize=1000)
def _spelling(column: str, text: str) -> str:
    return LISTED[column].get(_NOISE.sub("", text.casefold()), text)
