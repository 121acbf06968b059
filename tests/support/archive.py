"""Reading the Parquet archive as its users do."""

from pathlib import Path

import duckdb


def stored(root, table, columns="*"):
    """The rows of one of the archive's tables, in order."""
    files = [str(file) for file in Path(root, table).glob("*/*.parquet")]
    if not files:
        return []
    with duckdb.connect(config={"threads": 1}) as duck:
        duck.execute("SET TimeZone = 'UTC'")
        return duck.execute(f"SELECT {columns} FROM read_parquet(?) ORDER BY ALL", [files]).fetchall()
