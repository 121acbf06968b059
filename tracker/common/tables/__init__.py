"""Reads a table from a CSV or XLSX file, as people and spreadsheets save them."""

from tracker.common.tables.cells import Cell, Row, fold, quote
from tracker.common.tables.column import Column, Value
from tracker.common.tables.dates import DATE_ORDERS
from tracker.common.tables.limits import MAX_BYTES, MAX_CELLS, MAX_ROWS, check_bytes
from tracker.common.tables.numbers import DECIMAL_MARKS
from tracker.common.tables.table import Table, read_table

__all__ = [
    "DATE_ORDERS",
    "DECIMAL_MARKS",
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_ROWS",
    "Cell",
    "Column",
    "Row",
    "Table",
    "Value",
    "check_bytes",
    "fold",
    "quote",
    "read_table",
]
