"""Rows to a Parquet file, in bounded memory."""

import glob
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "512MB"

_COPY = """
    COPY (
        FROM read_json(
            $source, columns = $columns, format = 'newline_delimited', records = true, hive_partitioning = false
        )
    ) TO $target (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE_BYTES '16MB', USE_TMP_FILE false)
"""


class Writer:
    def __init__(self, duck: "DuckDBPyConnection", scratch: Path) -> None:
        self._duck, self._scratch = duck, scratch

    def draft(self, name: str, columns: Mapping[str, str], rows: Iterable[bytes]) -> Path:
        """A file of these columns, with their declared types. Each row is a JSON object."""
        source, target = self._scratch / "rows", self._scratch / name
        with source.open("wb") as lines:
            lines.writelines(row + b"\n" for row in rows)
        self._duck.execute(_COPY, {"source": glob.escape(str(source)), "columns": columns, "target": str(target)})
        return target


@contextmanager
def writer(scratch: Path) -> Iterator[Writer]:
    # Not at the top, or every web process would hold it in memory.
    import duckdb

    config: dict[str, Any] = {
        "memory_limit": MEMORY_LIMIT,
        "threads": 1,
        "preserve_insertion_order": False,
        "temp_directory": str(scratch / "spill"),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    with duckdb.connect(config=config) as duck:
        yield Writer(duck, scratch)
