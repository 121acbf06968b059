import io
from datetime import date, datetime
from decimal import Decimal

import pytest
import xlsxwriter

from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import limits, read_table


def workbook(hidden=(), **sheets):
    """Each sheet maps a row's first cell, such as "B2", to its values."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for start, values in rows.items():
                sheet.write_row(start, values)
            if name in hidden:
                sheet.hide()
    return file.getvalue()


def test_a_sheet_reads_as_it_shows():
    at = datetime.fromisoformat("2026-02-01T09:30")
    rows = {
        "B2": ["Late trades"],
        "B4": ["code", "price", "day", "at", "late"],
        "B5": ["00123", 1.234, date(2026, 2, 1), at, True],
        "B6": [456, 0.7 + 0.1, None, date(2026, 2, 2), False],
        "B7": [None, 0],
    }
    table = read_table(workbook(Empty={}, Trades=rows, Lookup={"A1": ["x"]}, hidden=["Lookup"]))
    assert {column.name: list(column.values()) for column in table.columns} == {
        "code": ["00123", "456", None],
        "price": [Decimal("1.234"), Decimal("0.8"), 0],
        "day": [date(2026, 2, 1), None, None],
        "at": [at, datetime.fromisoformat("2026-02-02"), None],
        "late": [True, False, None],
    }
    assert list(table.row_numbers) == [5, 6, 7]
    assert table.skipped == ['Hidden sheet "Lookup"', 'Row 2, above the header: "Late trades"']


def test_two_sheets_are_refused_unless_one_is_named():
    data = workbook(Monday={"A1": ["sym"], "A2": ["VOD"]}, Tuesday={"A1": ["sym"], "A2": ["BP"]})
    with pytest.raises(Invalid, match='sheets "Monday" and "Tuesday" both have data'):
        read_table(data)
    with pytest.raises(Invalid, match=r'no sheet "Friday"\. The sheets are "Monday", "Tuesday"'):
        read_table(data, sheet="Friday")
    assert read_table(data, sheet="tuesday").column("sym").texts() == ["BP"]


def test_a_cover_sheet_is_skipped_and_reported():
    table = read_table(workbook(Cover={"A1": ["Exported from the blotter"]}, Trades={"A1": ["sym"], "A2": ["VOD"]}))
    assert (table.column("sym").texts(), table.skipped) == (["VOD"], ['Sheet "Cover", which holds only notes'])


@pytest.mark.parametrize("corner", ["XFD1048576", "CL1048576", "XFD2"])
def test_a_huge_sparse_sheet_is_refused(corner):
    with pytest.raises(TooLarge, match="stray cells"):
        read_table(workbook(Sparse={"A1": ["sym"], corner: ["x"]}))


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20_000)
    data = workbook(Dense={"A1": ["x" * 30_000]})
    assert len(data) < 20_000
    with pytest.raises(TooLarge, match="unpacks"):
        read_table(data)


@pytest.mark.parametrize("data", [workbook(Cut={"A1": ["sym"]})[:900], b"\xd0\xcf\x11\xe0" + bytes(600)], ids=len)
def test_a_damaged_workbook_is_refused(data):
    with pytest.raises(Invalid, match="cannot be read as a workbook"):
        read_table(data)
