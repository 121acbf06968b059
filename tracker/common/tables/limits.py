"""How large a file may be."""

from tracker.common.errors import TooLarge

MB = 1024 * 1024
MAX_BYTES = 128 * MB
MAX_ROWS = 1_048_576
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000

MAX_UNPACKED_BYTES = 512 * MB
MAX_WORKBOOK_MEMORY = 2048 * MB
MAX_WORKBOOK_SECONDS = 120


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The file holds more than {MAX_BYTES // MB} MB. Split it.")


def check_extent(rows: int, columns: int) -> int:
    """Returns how many rows of this width there is room for."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TooLarge(
            f"The table reaches {rows:,} rows by {columns:,} columns; the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Split it, or clear stray cells far from it."
        )
    return min(MAX_ROWS, MAX_CELLS // max(columns, 1))
