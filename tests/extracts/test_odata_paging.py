"""Server paging: each row once, from one generation, at a steady cost."""

import random
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from extracts.models import InventoryRow, Snapshot, TradingEntity
from extracts.models.snapshots import READABLE_FOR
from extracts.odata import reading
from tests.support import extracts_books as books
from tests.support.extracts_odata import INVENTORY, PHYSICALS, Reader, error
from tests.support.extracts_snapshots import make_entity, make_snapshot
from tracker.common import clock

FILTERS = {
    None: lambda row: True,
    "Quantity gt 2": lambda row: row["Quantity"] > 2,
    "HasTitle ne false and TradingEntity ne 'BR'": lambda row: (
        row["HasTitle"] is not False and row["TradingEntity"] != "BR"
    ),
}


def numbered(prefix, count):
    return [{"lot": f"{prefix}{i:04}"} for i in range(count)]


@pytest.fixture
def reader(cast):
    for code in ("BR", "RG"):
        make_snapshot(make_entity(code), lots=numbered(code, 3))
    return Reader("auditor")


def rerun(code, lots, *cut_off):
    return make_snapshot(TradingEntity.objects.get(code=code), *cut_off, lots=lots)


def test_seeded_questions_page_as_plain_python_answers_them(cast):
    chance = random.Random(6)
    for code, count in (("RG", 9), ("AA", 0), ("BR", 7), ("CH", 0), ("ZA", 1)):
        varied = {"quantity": range(1, 5), "has_title": (True, False, None), "warehouse": ("a", "B", "", "é")}
        lots = [lot | {name: chance.choice(each) for name, each in varied.items()} for lot in numbered("L", count)]
        make_snapshot(make_entity(code), lots=lots)
    reader = Reader("auditor")
    everything = reader.rows("Inventory")
    assert [row["TradingEntity"] for row in everything] == ["BR"] * 7 + ["RG"] * 9 + ["ZA"]

    for _ in range(70):
        condition, size = chance.choice(list(FILTERS)), chance.randint(2, 8)
        skip, top = chance.choice([0, 0, 1, 7, 8, 16, 30]), chance.choice([None, None, 1, size, 2 * size, 11])
        names = chance.sample(["Quantity", "HasTitle", "Warehouse", "TradingEntity"], chance.choice([0, 0, 1, 2, 3]))
        keys = [(name, chance.choice(["asc", "desc"])) for name in names]
        options = {"filter": condition, "orderby": ",".join(map(" ".join, keys)), "skip": skip, "top": top}
        expected = list(filter(FILTERS[condition], everything))
        for name, direction in reversed(keys):
            expected.sort(key=lambda row, name=name: (row[name] is not None, row[name]), reverse=direction == "desc")

        pages = reader.pages("Inventory", size, count="true", **{name: each for name, each in options.items() if each})

        assert [row for page in pages for row in page["value"]] == expected[skip:][:top], options
        assert {page["@odata.count"] for page in pages} == {len(expected)}
        assert all(len(page["value"]) == size for page in pages[:-1])
        assert pages[-1]["value"] or len(pages) == 1


def test_orders_by_parts_of_the_key_hold_over_one_snapshot_and_over_several(reader):
    rerun("BR", [{"lot": "a"}, {"lot": "c"}], date(2026, 2, 1))
    rerun("RG", [{"lot": "b"}, {"lot": "d"}])
    one = "InventoryExtract(tradingentityid=BR,cutOffDate=20260201)"
    for path, order, lots in (
        ("Inventory", "TradingEntity,CutOffDate desc,Lot", "acbd"),
        ("Inventory", "TradingEntity,Lot desc", "cadb"),
        ("Inventory", "TradingEntity desc,Lot", "bdac"),
        ("Inventory", "CutOffDate,TradingEntity,Lot", "bdac"),
        ("Inventory", "Lot", "abcd"),
        (one, "TradingEntity desc,Lot", "ac"),
        (one, "Lot desc", "ca"),
    ):
        assert reader.lots(path, 1, orderby=order) == list(lots), order


def test_a_snapshot_made_ahead_is_served_only_by_its_date(reader, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    real, tomorrow = reader.lots("Inventory"), "InventoryExtract(tradingentityid=BR,cutOffDate=20260202)"
    with clock.unsafe_fixed_at(datetime(2026, 2, 1, 14, 59, tzinfo=UTC)):
        books.load([books.contract()], [books.lot("ahead")])
        assert "is a projection" in books.extract(day=date(2026, 2, 2)).detail
    with clock.unsafe_fixed_at(datetime(2026, 2, 1, 15, tzinfo=UTC)):
        today = tomorrow.replace("20260202", "0")
        assert (reader.lots(tomorrow), reader.lots("Inventory")) == (["ahead"], real)
        assert error(reader.get(today)) == (404, "not_extracted")
        books.extract(day=date(2026, 2, 2))
        assert reader.lots(today) == reader.lots("Inventory")[:1] == ["ahead"]


def test_a_page_has_a_thousand_rows_unless_the_caller_prefers_otherwise(reader):
    rerun("BR", numbered("BR", 1000))
    assert [len(page["value"]) for page in reader.pages(INVENTORY, select="Lot")] == [1000, 3]
    for prefer, applied, count in (
        ('odata.include-annotations="*", odata.maxpagesize=2', "odata.maxpagesize=2", 2),
        ("MaxPageSize=99999999", "maxpagesize=10000", 1003),
        ("odata.maxpagesize=0", None, 1000),
    ):
        response = reader.get(INVENTORY, {"Prefer": prefer}, select="Lot")
        assert (response.get("Preference-Applied"), len(response.json()["value"])) == (applied, count)


@pytest.mark.parametrize("path", [INVENTORY, "Inventory"])
@pytest.mark.parametrize("options", [{}, {"orderby": "Quantity,Lot"}])
def test_a_rerun_while_paging_gives_the_whole_old_set_and_then_the_whole_new_one(reader, path, options):
    old, first = reader.lots(path), reader.page(path, 2, **options)
    rerun("BR", numbered("new", 1))
    rerun("RG", numbered("other", 1))
    assert [row["Lot"] for row in first["value"]] + reader.lots(first["@odata.nextLink"]) == old
    assert reader.lots(path) == ["new0000", "other0000"]


def test_real_runs_are_paged_in_the_order_of_their_lots_and_across_a_rerun(br):
    reader = Reader("auditor")
    books.load([books.contract()], [books.lot(name) for name in ("b", "L2", "L10")], [books.movement(quantity=850)])
    books.extract()
    first = reader.page("Inventory", 1)
    books.load([books.contract()], [books.lot(name) for name in ("M1", "M2", "M3")], [books.movement(quantity=850)])
    books.extract()

    assert [first["value"][0]["Lot"], *reader.lots(first["@odata.nextLink"])] == ["L10", "L2", "b"]
    assert reader.lots("Inventory", 2) == ["M1", "M2", "M3"]
    assert reader.rows("OpenContracts", select="PricedQuantity,UnpricedQuantity") == [
        {"PricedQuantity": 550, "UnpricedQuantity": 150}
    ]


def test_a_next_link_keeps_its_date_and_its_now_over_midnight(reader, settings):
    settings.TIME_ZONE = "UTC"
    rerun("BR", numbered("next", 3), date(2026, 2, 1))
    evening = datetime(2026, 1, 31, 23, 59, tzinfo=UTC)
    with clock.unsafe_fixed_at(evening):
        first = reader.page("InventoryExtract(tradingentityid=BR, cutOffDate=0)", 1, filter="day(now()) eq 31")
    with clock.unsafe_fixed_at(evening + timedelta(minutes=2)):
        assert reader.lots(first["@odata.nextLink"]) == ["BR0001", "BR0002"]


def test_a_link_to_a_snapshot_replaced_long_ago_is_gone(reader):
    link = reader.page(INVENTORY, 2)["@odata.nextLink"]
    rerun("RG", [])
    with clock.unsafe_fixed_at(clock.now() + READABLE_FOR):
        assert error(reader.get(link)) == (410, "snapshot_expired")


@pytest.mark.parametrize("options", [{}, {"orderby": "Quantity"}])
def test_rows_deleted_under_a_reader_are_an_error_and_not_a_short_page(reader, monkeypatch, options):
    link, rows = reader.page(INVENTORY, 2, **options)["@odata.nextLink"], reading.Reader.rows

    def too_late(*arguments, **named):
        Snapshot.objects.update(replaced_at=clock.now() - READABLE_FOR)
        InventoryRow.objects.all().delete()
        return rows(*arguments, **named)

    monkeypatch.setattr(reading.Reader, "rows", too_late)
    assert error(reader.get(link)) == (410, "snapshot_expired")


def test_a_next_link_gives_nothing_to_one_who_may_not_see_its_entities(reader):
    by_name, latest = (reader.page(path, 2)["@odata.nextLink"] for path in (INVENTORY, "Inventory"))
    TradingEntity.objects.get(code="RG").grants.all().delete()
    for caller in (reader, Reader("stranger")):
        assert error(caller.get(by_name)) == (404, "unknown_entity")
        assert error(caller.get(latest)) == (410, "snapshot_expired")


def test_a_token_holds_only_for_the_query_that_gave_it(reader):
    link = reader.page(INVENTORY, 2)["@odata.nextLink"]
    query = link.partition("?")[2]
    for other in (
        f"{link}x",
        f"{link}é",
        f"{link}&$orderby=Quantity",
        f"{PHYSICALS}?{query}",
        f"{INVENTORY.replace(',RG', '')}?{query}",
    ):
        assert error(reader.get(other)) == (400, "invalid_skiptoken"), other


def _rows_read(plan):
    own = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    here = own * plan["Actual Loops"] if plan.get("Relation Name") == InventoryRow._meta.db_table else 0
    return here + sum(map(_rows_read, plan.get("Plans", ())))


def _cost(reader, path, **options):
    """How many queries a page takes, and how many stored rows they read."""
    with CaptureQueriesContext(connection) as queries:
        assert len(reader.page(path, 10, **options)["value"]) == 10
    (statement,) = (each["sql"] for each in queries if "row_to_json" in each["sql"])
    with connection.cursor() as cursor:
        cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}")
        return len(queries), _rows_read(cursor.fetchone()[0][0]["Plan"])


def test_a_late_page_reads_no_more_rows_than_the_first(reader):
    for code in ("BR", "RG"):
        rerun(code, numbered(code, 1000))
    for options, most in (({}, 11), ({"filter": "Quantity gt 0"}, 22), ({"orderby": "TradingEntity,Lot"}, 11)):
        late = reader.page(INVENTORY, 10, skip=1500, **options)["@odata.nextLink"]
        assert _cost(reader, late)[1] <= _cost(reader, INVENTORY, **options)[1] <= most
    assert _cost(reader, INVENTORY, skip=1900) == _cost(reader, INVENTORY)
