"""A Parquet file of facts. It stays in DuckDB, so it may be far longer than a table."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from limits.cubes.duck import file_literal, literal, staged
from limits.cubes.sent import Hints, Sent, days_of, no_facts, storable
from limits.models import Cube
from tracker.common import tables
from tracker.common.errors import TooLarge
from tracker.common.schedules import zone_named

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 20_000_000, 500, 200_000_000

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)")
_DATED = re.compile(r"DATE|TIMESTAMP(_[MN]?S| WITH TIME ZONE)?")


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data[:4096]


def read(cube: Cube, data: bytes, hints: Hints, duck: "DuckDBPyConnection", folder: Path) -> Sent:
    path = folder / "sent.parquet"
    path.write_bytes(data)
    file = f"read_parquet({file_literal(path)}, hive_partitioning = false)"
    types = {name: kind for name, kind, *_ in duck.execute(f"DESCRIBE FROM {file}").fetchall()}
    ((count,),) = duck.execute(f"SELECT count(*) FROM {file}").fetchall()
    if not count:
        raise no_facts()
    if count > MAX_ROWS or len(types) > MAX_COLUMNS or count * len(types) > MAX_CELLS:
        raise TooLarge(
            f"The file has {count:,} rows by {len(types):,} columns; the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS} columns and {MAX_CELLS:,} cells. Split it into slices."
        )
    duck.execute(f"SET TimeZone = {literal(zone_named().key)}")
    header = tables.Table([tables.Column(name, (), ()) for name in types], [], [], [], "")
    aliases = {name: f"p{index}" for index, name in enumerate(types)}
    rows = f"{file} WITH ORDINALITY sent({', '.join(aliases.values())}, place)"
    sent = Sent(
        rows,
        "place",
        next(iter(types)),
        texts={each.name: f"{aliases[each.name]}::VARCHAR" for each in storable(header, cube)},
    )

    def parsed(name: str, parse: Callable[[tables.Column], Sequence[object]]) -> str:
        """Text where values belong is read as a table's is, each spelling once."""
        text, known = sent.texts[name], f"known_{len(sent.rows)}"
        distinct = f"SELECT {text}, min(place) FROM {rows} WHERE {text} <> '' GROUP BY 1 ORDER BY 2"
        found = duck.execute(distinct).fetchmany(tables.MAX_ROWS + 1)
        if len(found) > tables.MAX_ROWS:
            raise TooLarge(f"Column {tables.quote(name)} holds too many values as text. Give it their type.")
        cells, places = [cell for cell, _ in found], [place for _, place in found]
        column = tables.Column(name, [cell.strip() for cell in cells], places, hints.decimal_mark, hints.date_order)
        values = staged(folder / f"{known}.csv", zip(cells, parse(column), strict=True), 2)
        sent.rows += f" LEFT JOIN {values} {known} ON {known}.c0 = {text}"
        return f"{known}.c1"

    # Through text, a float keeps its shortest spelling: 0.1, and not the binary fraction beside it.
    sent.numbers = {name: text for name, text in sent.texts.items() if _NUMERIC.fullmatch(types[name])}
    for name in (header.column(each).name for each in cube.spec.numbers):
        sent.numbers[name] = sent.numbers.get(name) or parsed(name, tables.Column.numbers)
    if cube.date_column:
        name = header.column(cube.date_column).name
        sent.day = (aliases[name] if _DATED.fullmatch(types[name]) else parsed(name, days_of)) + "::DATE"
    return sent
