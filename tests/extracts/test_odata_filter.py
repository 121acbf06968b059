"""What expressions mean."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from extracts.odata import reading
from tests.support.extracts_odata import Reader, error
from tests.support.extracts_snapshots import make_entity, make_snapshot
from tracker.common import clock

LOTS = [
    {"lot": "A", "quantity": "0.3", "unpriced_quantity": "0.1", "has_title": True, "warehouse": "O'Neil & 50%"},
    {"lot": "B", "quantity": "2.5", "has_title": False, "warehoused_on": date(2025, 12, 1), "marking": " x "},
    {"lot": "É", "quantity": 1000, "has_title": None, "unit": "BBL", "warehouse": "abc"},
]
MEANINGS = {
    "Quantity eq 0.1 add 0.2": "A",
    "Quantity eq 0.30000000000000001": "",
    "Quantity ge 2.5 and Quantity lt 1e3": "B",
    "Quantity lt INF and Quantity gt -INF": "ABÉ",
    "-Quantity lt -2.5": "É",
    "Quantity sub UnpricedQuantity eq PricedQuantity": "ABÉ",
    "1 add 2 mul 3 eq 7 and 10 sub 3 sub 2 eq 5 and 7 div 2 eq 3 and 7 divby 2 eq 3.5 and -7 mod 2 eq -1": "ABÉ",
    "Quantity div 2 eq 1.25": "B",
    "round(Quantity) eq 3 and floor(Quantity) eq 2 and ceiling(Quantity) eq 3": "B",
    "Lot eq 'A' or Lot eq 'B' and false": "A",
    "(Lot EQ 'A' Or Lot eq 'B') AND not(Lot eq 'A')": "B",
    "Lot eq 'a'": "",
    "tolower(Lot) eq 'é' and toupper(Warehouse) eq 'ABC'": "É",
    "tolower(Lot) gt toupper(Lot)": "ABÉ",
    "Warehouse gt 'Z'": "É",
    "Warehouse eq 'O''Neil & 50%'": "A",
    "Warehouse eq ''' or ''''='''": "",
    "contains(Warehouse,'%')": "A",
    "contains(Warehouse,'_') or startswith(Warehouse,'%') or contains(Warehouse,'%(ids)s')": "",
    "startswith(Warehouse,'San') and endswith(Warehouse, 'tos') eq true": "B",
    "indexof(Warehouse,'b') eq 1 and indexof(Warehouse,'z') eq -1 and length(Warehouse) eq 3": "É",
    "substring(Warehouse,1) eq 'bc' and substring(Warehouse,0,length(Lot)) eq 'a'": "É",
    "concat(Lot,trim(Marking)) eq 'Bx'": "B",
    "Marking eq ''": "AÉ",
    "Lot in ('A', 'É')": "AÉ",
    "Lot in [\"B\"] and Unit in ('MT') and Quantity in (2.50,7)": "B",
    "Lot in ()": "",
    "TradingEntity eq 'BR' and CutOffDate eq 2026-01-31": "ABÉ",
    "WarehousedOn lt 2026-01-01": "B",
    "WarehousedOn in (2025-12-01,2025-12-02)": "B",
    "WarehousedOn eq 2025-12-01T00:00:00Z": "B",
    "year(WarehousedOn) eq 2025 and month(WarehousedOn) eq 12 and day(WarehousedOn) eq 1": "B",
    "SourceLoadedAt eq 2026-02-01T01:30:15.5+02:00 and SourceLoadedAt lt now()": "ABÉ",
    "SourceLoadedAt eq 2026-02-01T01:30:15.5000000 02:00": "ABÉ",
    "date(SourceLoadedAt) eq CutOffDate and hour(SourceLoadedAt) eq 23 and second(SourceLoadedAt) eq 15": "ABÉ",
    "HasTitle": "A",
    "not HasTitle": "B",
    "HasTitle eq null": "É",
    "HasTitle ne true": "BÉ",
    "not (HasTitle eq true)": "BÉ",
    "not (HasTitle gt false)": "BÉ",
    "HasTitle ge null": "É",
    "HasTitle or true": "ABÉ",
    "not (HasTitle and false)": "ABÉ",
    "HasTitle in (null,false)": "BÉ",
    "not (HasTitle in (true,false))": "É",
    "null eq null and Quantity add null eq null and length(null) eq null and not (Quantity gt null)": "ABÉ",
    "null": "",
    " or ".join(f"Lot eq '{i}'" for i in range(400)) + " or Lot eq 'B'": "B",
}
REFUSALS = {
    "Quantity": "wrong_type",
    "Quantity eq '1'": "wrong_type",
    "CutOffDate eq 20260131": "wrong_type",
    "Lot in (1,2)": "wrong_type",
    "not Lot": "wrong_type",
    "contains(Lot)": "wrong_type",
    "substring(Lot,1.5) eq ''": "wrong_type",
    "Lot eq": "malformed",
    "Lot = 'A'": "malformed",
    "Lot eq 'A'; DROP TABLE x": "malformed",
    "pg_sleep(1) eq 1": "not_supported",
    "Lot/any(x:true)": "not_supported",
    "cast(Lot,Edm.Int32) eq 1": "not_supported",
    "Quantity eq NaN": "not_supported",
    "Lot eq @absent": "unknown_alias",
    "CutOffDate eq 2026-02-30": "invalid",
    "Quantity gt 1e999999": "number_out_of_range",
    r'Lot in ["\u0000"]': "invalid_text",
    r'Lot in ["\ud800"]': "invalid_text",
    "Quantity div UnpricedQuantity gt 1": "arithmetic",
    "substring(Lot,99999999999) eq ''": "arithmetic",
    "(" * 3000 + "true" + ")" * 3000: "too_complex",
    "not " * 101 + "true": "too_complex",
    "Lot eq '" + "x" * 8000 + "'": "too_complex",
    "(" * 30 + "HasTitle" + " ge HasTitle or HasTitle)" * 30: "too_complex",
}
WORDS = [
    "Lot",
    "Quantity",
    "HasTitle",
    "CutOffDate",
    "SourceLoadedAt",
    "null",
    "true",
    "0",
    "-1.5",
    "INF",
    "'a'",
    "2026-01-31",
    "0001-01-01T00:00+23:00",
    "now()",
]
EXPRESSIONS = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["eq", "ne", "ge", "lt", "and", "or", "add", "div", "mod", "in"]),
            inner,
        ),
        st.builds("{}({})".format, st.sampled_from(["not", "-", "tolower", "length", "year", "date", "round"]), inner),
        st.builds("{}({},{})".format, st.sampled_from(["concat", "endswith", "substring"]), inner, inner),
    ),
    max_leaves=4,
)


@pytest.fixture
def reader(cast):
    with clock.unsafe_fixed_at(datetime(2026, 1, 31, 23, 30, 15, 500000, UTC)):
        make_snapshot(make_entity("BR"), lots=LOTS)
    return Reader("auditor")


def test_each_filter_picks_what_odata_says(reader):
    assert {text: "".join(reader.lots("Inventory", filter=text)) for text in MEANINGS} == MEANINGS


def test_each_bad_filter_is_a_400_that_says_why(reader):
    for text, code in REFUSALS.items():
        assert error(reader.get("Inventory", filter=text)) == (400, code), text[:80]


def test_a_syntax_error_says_where(reader):
    assert (
        'character 11: " Unit' in reader.get("Inventory", filter="Lot eq 'A' Unit eq 'MT'").json()["error"]["message"]
    )


def test_aliases_stand_for_values_lists_and_expressions(reader):
    query = """$filter=Lot in @lots and @large&@lots=["A","B"]&@large=Quantity gt @least&@least=1"""
    assert reader.lots(f"Inventory?{query}") == ["B"]


def test_aliases_cannot_loop_or_multiply_without_end(reader):
    doubling = "&".join(f"@a{i}=@a{i + 1} or @a{i + 1}" for i in range(30))
    for aliases in ("@a0=@a0", f"{doubling}&@a30=true"):
        assert error(reader.get(f"Inventory?$filter=@a0&{aliases}")) == (400, "too_complex")


def test_nulls_sort_first_and_text_by_code_point(reader):
    orders = {"HasTitle": "ÉBA", "HasTitle desc": "ABÉ", "Warehouse DESC": "ÉBA", "Unit desc, Quantity mul -1": "BAÉ"}
    assert {text: "".join(reader.lots("Inventory", 1, orderby=text)) for text in orders} == orders


def test_a_query_that_runs_too_long_is_stopped(reader, monkeypatch):
    make_snapshot(make_entity("RG"), lots=[{"lot": str(i)} for i in range(200)])
    monkeypatch.setattr(reading, "MAX_SECONDS", 0.001)
    assert error(reader.get("Inventory", filter="Quantity" + " div 7e-399" * 50 + " lt 0")) == (400, "too_complex")


@settings(max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(EXPRESSIONS)
def test_any_expression_sorts_every_row_once_or_is_refused(reader, text):
    response = reader.get("Inventory", orderby=text)
    if response.status_code == 200:
        assert reader.lots("Inventory", 2, orderby=text) == [row["Lot"] for row in response.json()["value"]]
    else:
        assert error(response) in {(400, code) for code in ("malformed", "wrong_type", "not_supported", "arithmetic")}
