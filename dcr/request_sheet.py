"""Requests from a spreadsheet that has a row for each change."""

import unicodedata
from collections import defaultdict

from dcr.asking import MAX_TOGETHER, Asked, Wish
from dcr.hubs.protocol import folded
from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import quote, read_table

MAX_BYTES = 10 * 1024 * 1024

OF_REQUEST = ("type", "country", "entity", "source", "comment")
COLUMNS = ("request", *OF_REQUEST, "attribute", "old", "new")

Line = tuple[int, dict[str, str]]


def read_requests(data: bytes) -> tuple[list[Asked], list[str]]:
    """The requests, and what of the file was left out."""
    table = read_table(data, expected=COLUMNS)
    present = {folded(column.name) for column in table.columns}
    if not table.row_numbers:
        raise Invalid("The file has a header and no rows.", code="empty_file")
    if not present & {"entity", "request"}:
        raise Invalid("There is no column entity for changes, and no request for new profiles.", code="missing_column")
    names = [name for name in COLUMNS if name in present or name in ("attribute", "new")]
    cells = zip(*(table.column(name).texts() for name in names), strict=True)

    groups: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for number, texts in zip(table.row_numbers, cells, strict=True):
        row = dict.fromkeys(COLUMNS, "") | dict(zip(names, texts, strict=True))
        if not (row["request"] or row["entity"]):
            raise Invalid(f"Row {number}: Name its entity or, for a new profile, give its rows one label in request.")
        # Otherwise a cell that was only forgotten would remove a value.
        if not (row["new"] or row["old"]):
            raise Invalid(f"Row {number}: It has no new value. To remove a value, put it under old.")
        # A label that is typed a little differently would otherwise make two halves of a profile.
        label = folded(unicodedata.normalize("NFKC", row["request"])).rstrip(".") or row["request"]
        groups[label, "" if label else row["entity"]].append((number, row))
    if len(groups) > MAX_TOGETHER:
        raise TooLarge(f"The file holds {len(groups):,} requests, and the limit is {MAX_TOGETHER:,}. Split it.")

    unused = [f"The column {quote(each.name)}" for each in table.columns if folded(each.name) not in COLUMNS]
    return [_request(lines) for lines in groups.values()], [*table.skipped, *unused]


def _request(lines: list[Line]) -> Asked:
    said = dict.fromkeys(OF_REQUEST, "")
    for number, row in lines:
        for name in OF_REQUEST:
            value = row[name].upper() if name in ("type", "country") else row[name]
            if value and said[name] not in ("", value):
                raise Invalid(
                    f"Row {number}: Its {name} is {quote(value)}, but an earlier row of its request has "
                    f"{quote(said[name])}."
                )
            said[name] = said[name] or value
    place = f"Row {lines[0][0]}" if len(lines) == 1 else f"The request that starts in row {lines[0][0]}"
    if not said["entity"] and any(row["old"] for _, row in lines):
        raise Invalid(f"{place}: It has an old value but no entity. Name the profile, or clear old for a new one.")
    changes = [Wish(row["attribute"], row["new"], row["old"] or None) for _, row in lines]
    return Asked(changes=changes, place=place, **said)
