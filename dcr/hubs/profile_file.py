"""A CSV or XLSX file of profiles, one to a row."""

import re
from dataclasses import dataclass

from dcr.hubs.protocol import (
    ENTITY_URI,
    ID_KINDS,
    MAX_ATTRIBUTE,
    MAX_SOURCE,
    MAX_VALUE,
    MAX_VENDOR_ID,
    ONEKEY,
    TYPES,
    folded,
)
from tracker.common.errors import Invalid, TooLarge
from tracker.common.exactjson import check_text
from tracker.common.tables import quote, read_table

MAX_BYTES = 32 * 1024 * 1024
MAX_PROFILES = 100_000
MAX_ATTRIBUTES = 200
MAX_VALUES = 2_000_000

OWN_ID = "onekeyid"
_COLUMNS = {
    **{name: name for name in ("uri", "type", "country", "source", OWN_ID)},
    "entity": "uri",
    **{f"{kind}eid": kind for kind in ID_KINDS},
}


@dataclass(frozen=True)
class Line:
    number: int
    uri: str
    type: str
    country: str
    source: str
    ids: dict[str, str]
    """By kind, or by OWN_ID for the kind that goes with the profile's type."""
    values: dict[str, str]


@dataclass(frozen=True)
class ProfileFile:
    lines: list[Line]
    faults: list[tuple[int, str]]
    """Each row that is not among the lines, and why."""
    skipped: list[str]


def read(data: bytes, *, source: str, sheet: str | None = None) -> ProfileFile:
    """`source` is for the rows that name none. Every cell is text, so that a code keeps its zeros."""
    check_text(source, "The source", MAX_SOURCE)
    if len(data) > MAX_BYTES:
        raise TooLarge(f"A file of profiles takes at most {MAX_BYTES:,} bytes. Split it.")
    table = read_table(data, expected=_COLUMNS, sheet=sheet)
    rows, width = len(table.row_numbers), len(table.columns)
    if rows > MAX_PROFILES or width > MAX_ATTRIBUTES or rows * width > MAX_VALUES:
        raise TooLarge(
            f"A file of profiles takes at most {MAX_PROFILES:,} rows, {MAX_ATTRIBUTES} columns "
            f"and {MAX_VALUES:,} cells. Split it."
        )
    meanings: dict[str, str] = {}
    for column in table.columns:
        check_text(column.name, f"The name of column {quote(column.name)}", MAX_ATTRIBUTE)
        if re.fullmatch(r"column \d+", column.name):
            raise Invalid(f"The header gives {column.name} no name.", code="malformed_table")
        if (meaning := _COLUMNS.get(folded(column.name), f":{folded(column.name)}")) in meanings:
            raise Invalid(
                f"{quote(meanings[meaning])} and {quote(column.name)} are the same column. Remove one.",
                code="duplicate_column",
            )
        meanings[meaning] = column.name
    if "uri" not in meanings and "type" not in meanings:
        raise Invalid("The file needs a column uri, or the columns type and country.", code="missing_column")
    if not rows:
        raise Invalid("The file has a header, but no profiles.", code="empty_file")

    lines, faults = [], []
    for number, *cells in zip(table.row_numbers, *(column.texts() for column in table.columns), strict=True):
        filled = {meaning: cell for meaning, cell in zip(meanings, cells, strict=True) if cell}
        try:
            lines.append(_line(number, filled, meanings, source))
        except Invalid as refusal:
            faults.append((number, refusal.detail))
    return ProfileFile(lines, faults, table.skipped)


def _line(number: int, cells: dict[str, str], names: dict[str, str], source: str) -> Line:
    for meaning, cell in cells.items():
        most = MAX_VALUE if meaning.startswith(":") else MAX_SOURCE if meaning == "source" else MAX_VENDOR_ID
        check_text(cell, names[meaning], most)
    uri, type, country = cells.pop("uri", ""), cells.pop("type", ""), cells.pop("country", "")
    if uri and not ENTITY_URI.fullmatch(uri := f"entities/{uri.removeprefix('entities/')}"):
        raise Invalid(f"{quote(uri)} is not a URI like entities/1OXGCKbX.")
    if type and type.upper() not in TYPES:
        raise Invalid(f"The type is HCP or HCO, not {quote(type)}.")
    if country and not re.fullmatch("[A-Za-z]{2}", country):
        raise Invalid(f"The country is two letters, like CA, not {quote(country)}.")
    source = cells.pop("source", source)
    ids = {meaning: cell for meaning, cell in cells.items() if not meaning.startswith(":")}
    for cell in ids.values():
        # Taken for an id, "n/a" would make one profile of every row that says so.
        if not re.fullmatch(r"(?=.*[0-9])[A-Za-z0-9_.-]+", cell):
            raise Invalid(f"{quote(cell)} is not a vendor's id. Leave the cell empty if there is none.")
    values = {names[meaning]: cell for meaning, cell in cells.items() if meaning.startswith(":")}
    return Line(
        number, uri, type.upper(), country.upper(), ONEKEY if folded(source) == "onekey" else source, ids, values
    )
