import csv
import html
import io
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from extracts.models import Book, ExtractRequest
from tests.support.extracts_books import as_csv, ask, contract, extract, finish, load, lot, movement, open_items
from tests.support.extracts_snapshots import DAY, make_entity, make_snapshot
from tests.support.rest import Caller, read
from tests.support.surfaces import signed_in
from tracker.common import clock
from tracker.common.schedules import today
from tracker.common.tables import read_table

EVE = DAY - timedelta(days=1)
INVENTORY, PHYSICALS = (f"/extracts/snapshots/BR/{DAY}/{name}" for name in ("inventory", "physicals"))
CHANGES = f"extract-snapshots/BR/{DAY}/inventory/since/{EVE}"


@pytest.fixture
def analyst(cast, br):
    return signed_in(cast, "analyst")


def words(response, status=200):
    assert response.status_code == status
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.content.decode())).split())


def next_page(response):
    return html.unescape(re.search(r'href="([^"]+)">Next page', response.content.decode())[1])


def table(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def lots(count, **fields):
    return [{"lot": f"L{number:03}"} | fields for number in range(count)]


def test_the_button_starts_a_run_whose_page_shows_each_step_with_its_rows(analyst):
    load([contract(), contract("P2")], [lot()])
    page = analyst.post("/extracts/", {"entities": ["BR"], "cut_off": DAY}).url
    assert "Read 1" not in words(analyst.get(page))
    assert "The listener is not running" in words(analyst.get("/extracts/"))
    finish(ExtractRequest.objects.get(cut_off=DAY, trigger__source="button").pk)
    shown = words(analyst.get(page))
    assert re.search(r"Read 1 .* s 1 Write 1 .* s 1 Read 2 .* s 2 Write 2 .* s 2 Done .* Button, by analyst", shown)
    assert "Race 1" not in words(analyst.get("/extracts/?status=Failed"))


def test_the_button_says_what_is_wrong_and_starts_nothing(analyst):
    for form, cause in [
        ({"cut_off": DAY}, "Choose at least one"),
        ({"entities": "BR", "cut_off": "soon"}, "is no cut-off"),
    ]:
        assert cause in words(analyst.post("/extracts/", form, follow=True))
    assert not ExtractRequest.objects.exists()


def test_the_calendar_shows_snapshots_and_runs_that_made_none(analyst, br):
    extract(day=EVE), make_snapshot(br, lots=lots(3)), ask(day=DAY + timedelta(days=1))
    assert f"Failed BR as at {DAY}: 3 · 0 Start" in words(analyst.get("/extracts/snapshots/?until=2026-02-03"))
    assert "3 · 0" not in words(analyst.get("/extracts/snapshots/?until=2026-01-30"))


def test_a_snapshot_of_a_source_that_is_older_than_its_date_is_never_green(analyst):
    load([contract()])
    tomorrow = today() + timedelta(days=1)
    extract(day=today()), extract(day=tomorrow)
    assert "loaded before this date" not in words(analyst.get(f"/extracts/snapshots/BR/{today()}/physicals/"))
    assert "loaded before this date" in words(analyst.get(f"/extracts/snapshots/BR/{tomorrow}/physicals/"))
    with clock.unsafe_fixed_at(clock.now() + timedelta(days=1)):
        assert re.findall(r'<a class="pill (\w+)', analyst.get("/extracts/snapshots/").text) == ["good", "warn"]
        extract(day=tomorrow)
        assert "but from data loaded before that date" in words(analyst.get("/extracts/status/"))


def test_a_refresh_leaves_a_message_for_the_page_that_it_was_meant_for(analyst):
    analyst.post("/extracts/", {"cut_off": DAY})
    analyst.get("/extracts/", headers={"X-Requested-With": "fetch"})
    assert "Choose at least one" in words(analyst.get("/extracts/"))


def test_a_snapshot_has_totals_for_each_unit_and_an_odata_address_that_works(analyst):
    sales = [contract("S1", "0.25", side="sale"), contract("S2", 7, side="sale", unit="BBL")]
    load([contract(), *sales], movements=[movement()]), extract()
    shown = words(analyst.get(f"{PHYSICALS}/"))
    assert "Sugar 1 -7 -7 BBL Sugar 2 999.75 899.75 MT" in shown
    assert len(analyst.get(re.search(r"This date (\S+)", shown)[1]).json()["value"]) == 3
    summary = read(Caller("auditor").get("extract-snapshots/br/20260131/physicals/"))
    assert [each["signed_quantity"] for each in summary["totals"]] == ["-7", "999.75"]


def test_browsing_stays_with_its_rows_when_a_rerun_replaces_them(analyst, br):
    make_snapshot(br, lots=lots(101, warehouse="Old"))
    onward = next_page(analyst.get(f"{INVENTORY}/"))
    other = make_snapshot(br, EVE)
    make_snapshot(br, lots=lots(101, warehouse="New"))
    shown = words(analyst.get(f"{INVENTORY}/{onward}"))
    assert ("L100 P1 Old" in shown, "L099" in shown, "A later run has replaced" in shown) == (True, False, True)
    assert analyst.get(f"{INVENTORY}/?pin={other.pk}").status_code == 404
    assert re.findall(r"L\d+", words(analyst.get(f"{INVENTORY}/?q=l007"))) == ["L007"]


def test_a_download_has_every_row_exactly_and_no_formula(analyst, br):
    make_snapshot(br, lots=[*lots(150), {"lot": "=1+1", "quantity": "123456789012345678.0000000001"}])
    rows = table(analyst.get(f"{INVENTORY}.csv"))
    assert (len(rows), rows[0]["Lot"], rows[0]["Quantity"]) == (151, "'=1+1", "123456789012345678.0000000001")
    assert [*rows[0]] == [*analyst.get("/odata/Inventory").json()["value"][0]]
    assert read_table(analyst.get(f"{INVENTORY}.xlsx").getvalue()).column("Lot").texts()[:2] == ["=1+1", "L000"]


def test_differences_name_what_came_went_and_changed_and_never_subtract_two_units(analyst, br):
    same = {"lot": "Same", "has_title": None}
    make_snapshot(br, EVE, lots=[same, {"lot": "Gone"}, {"lot": "Less"}, {"lot": "Moved"}, {"lot": "Unit"}])
    changed = [{"lot": "Less", "quantity": "99.9"}, {"lot": "Moved", "warehouse": "Rio"}, {"lot": "Unit", "unit": "KG"}]
    make_snapshot(br, lots=[same, {"lot": "New"}, *changed])
    found = read(Caller("auditor").get(f"{CHANGES}/"))
    assert found["counts"] == {"added": 1, "removed": 1, "changed": 3}
    assert [(each["key"], each["change"], each["moved"]) for each in found["results"]] == [
        ("Gone", "removed", "-100"),
        ("Less", "changed", "-0.1"),
        ("Moved", "changed", "0"),
        ("New", "added", "100"),
        ("Unit", "changed", None),
    ]
    assert found["results"][2]["changed_fields"] == ["warehouse"]
    shown = words(analyst.get(f"{INVENTORY}/changes/?since={EVE}"))
    assert "Sugar 0 100 +100 KG Sugar 500 399.9 -100.1 MT" in shown
    assert "Warehouse Santos → Rio" in shown
    rows = table(analyst.get(f"{INVENTORY}/changes/?since={EVE}&kind=csv"))
    assert [row["Warehouse after"] for row in rows] == ["", "Santos", "Rio", "Santos", "Santos"]
    assert "is the same on both dates" in words(analyst.get(f"{PHYSICALS}/changes/?since={EVE}"))


def test_paging_through_differences_stays_with_the_same_two_snapshots(analyst, br):
    make_snapshot(br, EVE), make_snapshot(br, lots=lots(101))
    first = read(Caller("auditor").get(f"{CHANGES}/", page_size=100))
    onward = next_page(analyst.get(f"{INVENTORY}/changes/?since={EVE}"))
    make_snapshot(br)
    last = read(analyst.get(first["next"]))
    assert ([each["key"] for each in last["results"]], last["next"]) == (["L100"], None)
    assert "L100 added" in words(analyst.get(f"{INVENTORY}/changes/{onward}"))


def test_a_page_says_why_a_lot_or_contract_is_in_or_out(analyst):
    load([contract()], [lot("<b>/1", 300), lot("L2", 200, sales_invoiced_on="2026-01-20")], [movement(quantity=300)])
    extract()
    assert "by the cut-off Not met Sales invoiced on 20 Jan 2026" in words(analyst.get(f"{INVENTORY}/why/?name=L2"))
    assert "Lot <b>/1 is in the inventory" in words(analyst.get(f"{INVENTORY}/why/", {"name": "<b>/1"}))
    assert "Lots in the inventory 300 Open quantity 500" in words(analyst.get(f"{PHYSICALS}/why/?name=P1"))
    assert "has no such lot" in words(analyst.get(f"{INVENTORY}/why/?name=P1"))


def test_the_upload_page_loads_files_and_asks_before_it_halves_a_table(cast, br):
    def upload(contracts, **form):
        files = {name: SimpleUploadedFile(f"{name}.csv", data) for name, data in as_csv(contracts).items()}
        form = {"csrfmiddlewaretoken": "any", "date_order": ""} | form
        return signed_in(cast, "feed").post("/extracts/data/", files | form, follow=True)

    assert "The data of BR has been loaded" in words(upload([contract(), contract("P2")]))
    assert "contracts.csv" in words(upload([contract(), contract()]), 400)
    assert "confirm that a table halves" in words(upload([contract()]), 409)
    assert "confirm:" in words(upload([contract()], confirm="perhaps"), 400)
    upload([contract()], confirm="true")
    assert [(each.contracts, each.confirmed) for each in Book.objects.order_by("pk")] == [(2, False), (1, True)]


def test_a_trigger_or_fault_on_the_desk_leads_to_its_run(analyst):
    failed = extract()
    for item_id in (failed.item_id, open_items()[0].pk):
        pane = analyst.get(f"/items/{item_id}/", headers={"X-Requested-With": "fetch"})
        assert f"Run {failed.pk}: Failed" in words(pane)


def test_a_bad_address_is_refused_with_its_cause(analyst, br):
    make_snapshot(br)
    for address, status, cause in [
        ("/extracts/snapshots/BR/2026-01-01/inventory/", 404, "Its latest is for 2026-01-31"),
        ("/extracts/snapshots/BR/soon/inventory/", 400, "is no cut-off"),
        ("/extracts/snapshots/B%00/0/inventory/", 404, "no trading entity"),
        (f"/extracts/snapshots/BR/{DAY}/stock/", 400, "inventory or physicals"),
        (f"{INVENTORY}.pdf", 400, "csv or xlsx"),
        (f"{INVENTORY}/?q=%00", 400, "NUL"),
        (f"{INVENTORY}/?cursor=1e9", 400, "whole number"),
        (f"{INVENTORY}/why/", 400, "Name a lot"),
        ("/extracts/?trading_entity=%00", 400, "NUL"),
        (f"/extracts/runs/{10**30}/", 404, "no extract request"),
        ("/extracts/snapshots/?until=0001-01-01", 200, "1001"),
    ]:
        assert cause in words(analyst.get(address), status), address


def test_no_page_makes_more_queries_as_entities_runs_and_rows_grow(analyst, br):
    pages = [f"/extracts/{page}" for page in ("", "status/", "data/", f"snapshots/?until={DAY}")]
    pages += [f"{INVENTORY}/", f"{INVENTORY}/changes/?since={EVE}"]

    def counts(size):
        for entity in (br, *(make_entity(f"E{size}-{number}") for number in range(size))):
            make_snapshot(entity, EVE, lots=lots(size, quantity=1)), make_snapshot(entity, lots=lots(2 * size))
        analyst.get(pages[0])
        for page in pages:
            with CaptureQueriesContext(connection) as queries:
                assert analyst.get(page).status_code == 200
            yield len(queries)

    assert [*counts(1)] == [*counts(6)]
