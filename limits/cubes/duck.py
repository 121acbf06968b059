"""DuckDB, under a cap on memory. It trusts its SQL, so it gets only what is built here."""

import csv
import glob
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.common.cubes import Lines

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_MB = 512
PLACES = 10
NUMBER = f"DECIMAL(38, {PLACES})"


@contextmanager
def connected() -> Iterator[tuple["DuckDBPyConnection", Path]]:
    """A database of its own, and a scratch folder. What does not fit the cap spills there."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix="cube-") as folder:
        config: dict = {
            "memory_limit": f"{MEMORY_MB}MiB",
            "temp_directory": f"{folder}/spill",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "preserve_insertion_order": False,
            "threads": 2,
        }
        with duckdb.connect(config=config) as duck:
            yield duck, Path(folder)


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """DuckDB takes the name of a file to read for a pattern."""
    return literal(glob.escape(str(path)))


def staged(path: Path, rows: Iterable[Sequence[object]] | Lines, width: int) -> str:
    """Write rows to a file, and return what reads them back as the texts c0, c1, ... An empty one is NULL."""
    if isinstance(rows, Lines):
        with path.open("wb") as written:
            written.writelines(rows.blocks)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(rows)
    columns = ", ".join(f"c{index}: 'VARCHAR'" for index in range(width))
    dialect = "auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n'"
    return f"read_csv({file_literal(path)}, columns = {{{columns}}}, {dialect}, hive_partitioning = false)"


def cause(error: Exception) -> str:
    """The first line of DuckDB's message, less its kind."""
    return str(error).partition("\n")[0].split("Error: ", 1)[-1][:300]
