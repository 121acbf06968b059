"""What is made of the files that people send."""

import csv
import io
import os
import sys
import unicodedata
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
import xlsxwriter

from limits import members
from limits.cubes.facts import reading
from limits.cubes.sent import Hints
from limits.models import Load, Measure
from tests.support.limits_cubes import load, make_cube, totals
from tracker.common.errors import Refusal
from tracker.common.schedules import today

DAY = date(2026, 3, 2)


@pytest.fixture
def cube(db):
    return make_cube(levels=["Desk"])


@pytest.fixture
def dated(db):
    return make_cube(name="Dated", levels=["Desk"], date_column="Date")


@pytest.fixture
def parquet(tmp_path):
    def write(select):
        duckdb.connect().execute(f"COPY ({select}) TO '{tmp_path}/made.parquet'")
        return (tmp_path / "made.parquet").read_bytes()

    return write


def refused(cube, data, **options):
    with pytest.raises(Refusal) as caught:
        load(cube, data, **options)
    assert not Load.objects.exists()
    return caught.value.code, caught.value.detail


@pytest.mark.parametrize(
    "data",
    [
        "Desk,Amount\nRates,1234.5\nFX,-20\n",
        'Risk report\n\nDesk,Amount\nRates,"1,234.50"\nFX,(20)\n\nSource: the risk system\n',
        "desk ;AMOUNT\r\nRates;1.234,5\r\nFX;-20,0\r\nTotal;1.214,5\r\n".encode("utf-16"),
        'Amount\tDesk\tNote\n1 234,5\tRates\tit\'s "so"\n20-\tFX\t\n',
    ],
)
def test_a_file_is_read_however_it_was_written(cube, data):
    load(cube, data)
    assert totals(cube) == {"Rates": Decimal("1234.5"), "FX": -20}


def test_a_workbook_is_read_with_its_dates_and_says_what_it_left_out(dated):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [["Positions"], [], ["Date", "Desk", "Amount"], [DAY, 7, 1.234], [DAY, "FX", "-"]]
        ):
            sheet.write_row(number, 0, row)
    assert "Positions" in load(dated, file.getvalue()).notes[0]
    assert totals(dated, DAY) == {"7": Decimal("1.234"), "FX": None}


def test_empty_cells_and_dashes_are_absent(db):
    measures = {"Mean": {"column": "Amount"}, "Given": {"column": "Amount", "aggregate": "count"}}
    cube = make_cube(levels=["Desk"], measures=measures | {"Rows": {"aggregate": "count"}})
    load(cube, "Desk,Amount\nA,\nA,-\nA,\N{EN DASH}\nB,0\nB,\n")
    assert totals(cube, measure="Mean") == {"A": None, "B": 0}
    assert totals(cube, measure="Given") == {"A": None, "B": 1}
    assert totals(cube, measure="Rows") == {"A": 3, "B": 2}


def test_members_match_whatever_their_case_and_outer_spaces(cube, parquet):
    rows = "(' Rates ', 1), ('rates', 2), (NULL, 4), ('  ', 8), ('(Blank)', 16), ('STRASSE', 32), ('straße', 64)"
    load(cube, parquet(f"FROM (VALUES {rows}) t(desk, amount)"))
    assert totals(cube) == {"Rates": 3, "(Blank)": 28, "STRASSE": 96}


def test_python_and_duckdb_fold_every_letter_alike(tmp_path):
    letters = [chr(code) for code in range(1, sys.maxunicode) if unicodedata.category(chr(code))[0] in "LZ"]
    texts = [f"{each}a{each}" for each in letters if each.lower() != each.upper() or each.isspace()]
    fold = members.fold_sql(members.spelling_sql("t"))
    found = duckdb.connect().execute(f"SELECT t, {fold} FROM unnest(string_split(?, '|')) u(t)", ["|".join(texts)])
    assert dict(found.fetchall()) == {text: members.fold(text) for text in texts}


@pytest.mark.parametrize("cell", ["n/a", "NaN", "12x", "#DIV/0!", "1e99", "9" * 29])
def test_a_cell_that_is_no_number_refuses_the_file_by_row_and_column(cube, cell):
    code, detail = refused(cube, f"Desk,Amount\nA,1\nB,{cell}\nC,2\n")
    assert (code, "row 3" in detail, '"Amount"' in detail) == ("not_a_number", True, True)


def test_numbers_are_exact_to_ten_places_and_rounding_is_reported(cube):
    made = load(cube, f"Desk,Amount\nA,0.1\nA,0.2\nB,0.30000000000000004\nC,{'9' * 27}.0000000001\n")
    assert totals(cube) == {"A": Decimal("0.3"), "B": Decimal("0.3"), "C": Decimal(f"{'9' * 27}.0000000001")}
    assert made.notes == ['In column "Amount", 1 of the numbers were rounded to 10 decimal places.']


def test_a_number_with_two_readings_is_never_guessed_silently(cube):
    assert refused(cube, "Desk;Amount\nA;1.234\n")[0] == "ambiguous_numbers"
    load(cube, "Desk;Amount\nA;1.234\n", hints=Hints(decimal_mark="comma"))
    assert totals(cube) == {"A": 1234}
    assert "taken to be a point" in load(cube, "Desk,Amount\nA,1.234\n").notes[0]
    assert totals(cube) == {"A": Decimal("1.234")}
    Measure.objects.create(cube=cube, name="Price", column="Price")
    assert "taken to be a comma" in load(cube, 'Desk,Amount,Price\nA,1.234,"0,5"\n').notes[0]
    assert totals(cube) == {"A": 1234}


@pytest.mark.parametrize("rows", ["A,1\nA,2\nA Total,3\nB,5\nB Total,5\nGrand Total,8", "Total,3\nA,1\nB,2"])
def test_totals_among_the_rows_refuse_the_file(cube, rows):
    assert refused(cube, f"Desk,Amount\n{rows}\n")[0] == "total_row"


def test_a_blank_member_that_adds_up_like_a_total_is_loaded_with_a_note(cube):
    assert "not named so" in load(cube, "Desk,Amount\nA,1\nB,2\n,3\n").notes[0]
    assert totals(cube)["(blank)"] == 3


def test_a_last_row_that_adds_up_past_all_chance_refuses_the_file_whatever_its_name(cube):
    for name in "", "All desks":
        assert refused(cube, f"Desk,Amount\nA,1200.5\nB,20\nC,-7\n{name},1213.5\n")[0] == "total_row"


def test_a_total_in_parquet_refuses_the_file(cube, parquet):
    code, detail = refused(cube, parquet("FROM (VALUES ('A', 1), ('B', 2), ('Total', 3)) t(desk, amount)"))
    assert (code, "Row 3" in detail) == ("total_row", True)


def test_a_stray_comma_does_not_overrule_the_decimal_mark_that_was_given(cube):
    code, detail = refused(cube, 'Desk,Amount\nA,"500,000"\nB,"12,34"\n', hints=Hints(decimal_mark="point"))
    assert (code, "row 3" in detail) == ("not_a_number", True)


def test_between_commas_it_takes_more_than_a_stray_cell_to_make_commas_decimal(cube):
    assert refused(cube, 'Desk,Amount\nA,"500,000"\nA,"1,200"\nB,"12,34"\n')[0] == "not_a_number"
    load(cube, 'Desk,Amount\nA,"1,125"\nA,"2,5"\nB,"12,34"\n')
    assert totals(cube) == {"A": Decimal("3.625"), "B": Decimal("12.34")}


def test_a_member_that_is_merged_over_rows_has_them_all_and_a_merged_amount_counts_once(cube):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["Desk", "Amount"])
        sheet.merge_range(2, 1, 3, 1, "A")
        sheet.write_column(2, 2, [1, 2])
        sheet.write_column(4, 1, ["B", "B"])
        sheet.merge_range(4, 2, 5, 2, "40")
    load(cube, file.getvalue())
    assert totals(cube) == {"A": 3, "B": 40}


def test_a_formula_without_its_result_is_not_taken_for_an_empty_cell(cube):
    def workbook(label):
        with xlsxwriter.Workbook(file := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([["Desk", "Amount"], ["A", 1], ["B"], [label]]):
                sheet.write_row(number, 0, row)
            sheet.write_formula("B4", "=SUM(B2:B3)", value="")
        return file.getvalue()

    code, detail = refused(cube, workbook("A"))
    assert (code, "formula in row 4" in detail) == ("not_a_number", True)
    load(cube, workbook("Total"))
    assert totals(cube) == {"A": 1, "B": None}


def test_a_company_named_total_is_a_fact(cube):
    assert "loaded as a fact" in load(cube, "Desk,Amount\nBP,1\nTOTAL,7\nShell,2\n").notes[0]
    assert totals(cube)["TOTAL"] == 7


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("", "empty_file"),
        ("Desk,Amount\n", "no_facts"),
        ("Desk,Size\nA,1\n", "missing_column"),
        ("Desk,Amount\nA\0,1\n", "invalid_text"),
        (f"Desk,Amount\n{'A' * 501},1\n", "invalid_text"),
        (b"PAR1\0 and nothing more", "unreadable_file"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cube, data, code):
    assert refused(cube, data)[0] == code


def test_every_fact_needs_a_date_that_is_at_most_a_day_ahead(dated):
    assert refused(dated, f"Date,Desk,Amount\n{DAY},A,1\n,B,2\n{DAY},C,1\n")[0] == "not_a_date"
    code, detail = refused(dated, f"Date,Desk,Amount\n{DAY},A,1\n{today() + timedelta(2)},B,2\n")
    assert (code, "row 3" in detail) == ("future_date", True)
    assert refused(dated, "Date,Desk,Amount\n02/03/2026,A,1\n")[0] == "ambiguous_dates"
    load(dated, "Date,Desk,Amount\n02/03/2026,A,1\n", hints=Hints(date_order="day-first"))
    assert totals(dated, DAY) == {"A": 1}


@pytest.mark.parametrize(
    ("day", "amounts"),
    [
        ("DATE '2026-03-02'", "0.1::DOUBLE, 0.2, NULL"),
        ("TIMESTAMP '2026-03-02 23:00'", "0.1::FLOAT, 0.2::FLOAT"),
        ("'2 Mar 2026'", "'0,1', ' 0,2', '-'"),
        ("20260302", "0.3"),
    ],
)
def test_parquet_is_read_exactly_whatever_its_types(dated, parquet, day, amounts):
    load(dated, parquet(f'SELECT {day} AS date, \'A\' AS "De sk", unnest([{amounts}]) AS amount, [1] AS "a\'b"'))
    assert totals(dated, DAY) == {"A": Decimal("0.3")}


@pytest.mark.parametrize("amounts", ["1, 'nan'::DOUBLE", "1, 1e300", "'1', 'one'"])
def test_parquet_with_a_cell_that_is_no_number_is_refused(cube, parquet, amounts):
    code, detail = refused(cube, parquet(f"SELECT 'A' AS desk, unnest([{amounts}]) AS amount"))
    assert (code, "row 2" in detail) == ("not_a_number", True)


def test_a_level_or_measure_added_later_finds_its_column_or_fails_alone(cube):
    load(cube, "Desk,Book,Amount,Delta,Note\nA,X,1,(5),soon\n")
    cube.levels = "Desk\nBook\nRegion"
    Measure.objects.bulk_create(Measure(cube=cube, name=name, column=name) for name in ("Delta", "Note"))
    assert totals(cube, level="Book", measure="Delta") == {"X": -5}
    for lacking in {"level": "Region"}, {"measure": "Note"}:
        with pytest.raises(Refusal, match="has no column"):
            totals(cube, **lacking)


def test_any_choice_of_dates_is_read_across_loads(dated):
    days = [DAY - timedelta(n) for n in range(300)]
    load(dated, "Date,Desk,Amount\n" + "".join(f"{day},A,1\n" for day in days))
    load(dated, f"Amount,Extra,Date,Desk\n10,x,{days[1]},A\n100,x,{days[2]},A\n")
    with reading(dated) as facts:
        for chosen, expected in (days, 408), (days[:2], 11), ([], None):
            facts.select(chosen)
            assert facts.duck.execute(f"SELECT sum({facts.value('exposure')}) FROM facts").fetchone() == (expected,)


def test_parquet_past_the_limits_is_refused_before_it_is_read(cube, parquet):
    wide = ", ".join(f"1 AS c{n}" for n in range(499))
    assert refused(cube, parquet(f"SELECT 'A' AS desk, 1 AS amount, {wide}"))[0] == "too_large"


@pytest.mark.outside
@pytest.mark.parametrize("column", ["Market Cap", "Price/Earnings", "Dividend Yield"])
def test_a_public_file_with_empty_cells_adds_up_as_by_hand(db, column):
    text, expected = Path(os.environ["OUTSIDE_DATA"], "sp500-financials.csv").read_text(), {}
    for row in csv.DictReader(io.StringIO(text)):
        expected.setdefault(row["Sector"], None)
        if row[column]:
            expected[row["Sector"]] = (expected[row["Sector"]] or 0) + Decimal(row[column])
    load(cube := make_cube(levels=["Sector"], measures={"Exposure": {"column": column}}), text)
    assert totals(cube, level="Sector") == expected
