import csv
import os
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from tracker.common.errors import Invalid
from tracker.common.tables import Column, read_table


def column(*cells, **ways):
    return Column("x", cells, range(2, len(cells) + 2), **ways)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234.50", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1\N{NARROW NO-BREAK SPACE}234,5", "1234.5"),
        ("1'234.5", "1234.5"),
        ("12,34,567", "1234567"),
        ("(1,234.5)", "-1234.5"),
        ("30-", "-30"),
        ("\N{MINUS SIGN}30", "-30"),
        ("0,125", "0.125"),
        (".5", "0.5"),
        ("1.25E+02", "125"),
        ("100", "100"),
        ("-0.00", "0"),
        ("123456789012345678901234567890.1", "123456789012345678901234567890.1"),
    ],
)
def test_a_number_is_exact_however_it_is_written(text, number):
    assert [str(value) for value in column(text).numbers()] == [number]


@pytest.mark.parametrize(("witness", "first"), [("2.5", "1.234"), ("2,5", "1234"), ("1.000.000", "1234")])
def test_any_cell_settles_the_decimal_mark_for_all(witness, first):
    assert column("1.234", "7", witness).numbers()[0] == Decimal(first)


@pytest.mark.parametrize(("witness", "first"), [("13/02/2026", (2, 1)), ("2/13/2026", (1, 2))])
def test_any_cell_settles_the_order_of_dates_for_all(witness, first):
    assert next(column("01/02/2026", witness).values()) == date(2026, *first)


def test_an_ambiguous_column_is_refused_until_it_is_told():
    with pytest.raises(Invalid, match=r'column "x", "1,500" in row 3 is ambiguous: it could be 1500 or 1\.5,'):
        column("7", "1,500").values()
    with pytest.raises(Invalid, match="could be 2026-02-01 or 2026-01-02"):
        column("01/02/2026", "2026-01-31").values()
    assert list(column("1,500", decimal_mark="comma").values()) == [Decimal("1.5")]
    assert list(column("01/02/2026", date_order="month-first").values()) == [date(2026, 1, 2)]


def test_a_cell_that_settles_the_way_outranks_the_option():
    assert list(column("1,500", "2.5", decimal_mark="comma").values()) == [1500, Decimal("2.5")]


@pytest.mark.parametrize("cells", [("1.5", "2,5"), ("13/01/2026", "01/13/2026")])
def test_cells_that_disagree_are_both_named(cells):
    with pytest.raises(Invalid, match=r"in row 2 and .* in row 3 disagree"):
        column(*cells).values()


def test_a_blank_or_a_dash_is_absent_and_anything_else_refuses():
    assert column("", "-", "0").numbers() == [None, None, 0]
    assert list(column("-", "soon").moments_or_texts()) == [None, "soon"]
    with pytest.raises(Invalid, match='"n/a" in row 3 is not a number'):
        column("1", "n/a").numbers()
    with pytest.raises(Invalid, match='"2026-02-30" in row 2 is not a date'):
        column("2026-02-30").moments()


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("31 Jan 2026", datetime.fromisoformat("2026-01-31")),
        ("31-JAN-26 9:05", datetime.fromisoformat("2026-01-31T09:05")),
        ("January 31, 2026 12:05 AM", datetime.fromisoformat("2026-01-31T00:05")),
        ("1/31/26 1:05:09 PM", datetime.fromisoformat("2026-01-31T13:05:09")),
        ("2026/01/31 09:05 UTC", datetime(2026, 1, 31, 9, 5, tzinfo=UTC)),
        ("Sat, 31 Jan 2026 09:05:00 GMT", datetime(2026, 1, 31, 9, 5, tzinfo=UTC)),
        ("20260131T090500Z", datetime(2026, 1, 31, 9, 5, tzinfo=UTC)),
        ("20260131-09:05:00.250", datetime.fromisoformat("2026-01-31T09:05:00.25")),
        ("2026.01.31D09:05:00.000000000", datetime.fromisoformat("2026-01-31T09:05")),
        ("31.01.2026 10:05+0100", datetime(2026, 1, 31, 9, 5, tzinfo=UTC)),
    ],
)
def test_dates_are_read_as_people_write_them(text, moment):
    assert column(text).moments() == [moment]


@pytest.mark.parametrize(
    "cells",
    [
        ("00123", "456"),
        ("12345678901234567890", "1"),
        ("1E5", "2"),
        ("+442071234567",),
        ("192.168.100.200",),
        ("1.2.10", "1.3.11"),
        ("1.500", "about 2"),
        ("01/02/2026", "soon"),
        ("2026-01-31T09:05:00.123456789",),
    ],
)
def test_identifiers_and_mixed_columns_stay_as_written(cells):
    assert list(column(*cells).values()) == list(cells)


def test_placeholders_do_not_decide_a_columns_kind():
    assert list(column("1,5", "n/a", "", "#DIV/0!").values()) == [Decimal("1.5"), "n/a", None, "#DIV/0!"]
    assert list(column("TRUE", "false", "-").values()) == [True, False, "-"]


@pytest.mark.outside
@pytest.mark.parametrize(
    ("file", "name"),
    [("wti-daily.csv", "Price"), ("crif.csv", "AmountUSD"), ("sp500-financials.csv", "Dividend Yield")],
)
def test_public_files_agree_with_a_plain_reading(file, name):
    path = Path(os.environ["OUTSIDE_DATA"], file)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    table = read_table(path.read_bytes())
    assert table.column(name).numbers() == [Decimal(row[name]) if row[name] else None for row in rows]
    assert {column.name: len(list(column.values())) for column in table.columns} == dict.fromkeys(rows[0], len(rows))
