import csv
import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from tests.support.engine import refused
from tracker.common.decimals import grouped
from tracker.common.tables.writing import table_download

LONG = "1234567890123456789012345678.0123456789"
ROW = [
    "=1+1",
    "@Zürich",
    Decimal("-0.50"),
    Decimal(LONG),
    date(2027, 1, 5),
    datetime(2027, 7, 1, 9, tzinfo=UTC),
    None,
    7,
]


def written(kind, rows):
    return table_download('A/"b"\nc', kind, ["+head"] * len(ROW), rows).getvalue()


def test_csv_disarms_formulas_and_keeps_every_digit(settings):
    settings.TIME_ZONE = "Europe/London"
    header, row = csv.reader(io.StringIO(written("csv", [ROW]).decode("utf-8-sig")))
    assert header[0] == "'+head"
    assert row == ["'=1+1", "'@Zürich", "-0.5", LONG, "2027-01-05", "2027-07-01T10:00:00+01:00", "", "7"]


def test_a_workbook_keeps_text_as_text_and_so_any_number_that_it_would_round(settings):
    settings.TIME_ZONE = "UTC"
    book = CalamineWorkbook.from_filelike(io.BytesIO(written("xlsx", [ROW])))
    _, row = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert row == ["=1+1", "@Zürich", -0.5, LONG, date(2027, 1, 5), "2027-07-01T09:00:00+00:00", "", 7]


def test_text_that_looks_like_a_workbooks_own_markup_stays_text():
    texts = ["<r><t>a</t></r></is></c><c><f>1+1</f></c><c><is><r></r>", "{=1+1}", "http://example.com/", " a "]
    book = CalamineWorkbook.from_filelike(io.BytesIO(written("xlsx", [texts])))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:4] == texts


def test_what_cannot_be_written_whole_is_refused():
    with refused(413, "too_large", "Row 2"):
        written("xlsx", [["x" * 40_000]])
    with refused(400, "unknown_format"):
        written("pdf", [])


@pytest.mark.parametrize(
    ("number", "text"), [("1E+6", "1,000,000"), ("-0.000", "0"), ("1E-9", "0.000000001"), ("-1234.50", "-1,234.5")]
)
def test_an_amount_reads_without_exponent_or_idle_zeros(number, text):
    assert grouped(Decimal(number)) == text
