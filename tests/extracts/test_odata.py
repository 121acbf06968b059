"""The service's addresses, answers and headers."""

from base64 import b64encode
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.test import Client

from extracts.models import ExtractRequest, Snapshot
from extracts.odata import resources, schema
from tests.support.extracts_odata import INVENTORY, PHYSICALS, Reader, error
from tests.support.extracts_snapshots import DAY, make_entity, make_snapshot
from tracker.common import clock
from tracker.models import Token

LOADED = datetime(2026, 1, 31, 12, 0, 0, 250000, UTC)
LARGEST = Decimal("999999999999999999.9999999999")
POWER_QUERY = {
    "Accept": "application/json;odata.metadata=minimal;q=1.0,application/json;odata=minimalmetadata;q=0.9,"
    "application/atomsvc+xml;q=0.8,application/atom+xml;q=0.8,application/xml;q=0.7,text/plain;q=0.7",
    "OData-MaxVersion": "4.0",
    "MaxDataServiceVersion": "3.0",
}


@pytest.fixture
def reader(cast):
    br, rg, hidden = make_entity("BR"), make_entity("RG"), make_entity("US", view=())
    with clock.unsafe_fixed_at(LOADED):
        lot = {"lot": "B1", "quantity": "300.5", "unpriced_quantity": 200, "marking": 'São "Paulo"\n'}
        sale = {"contract": "S1", "side": "sale", "quantity": LARGEST, "unpriced_quantity": LARGEST}
        make_snapshot(rg, lots=[{"lot": "R1"}])
        make_snapshot(br, lots=[lot], contracts=[sale])
        make_snapshot(br, date(2026, 1, 30), lots=[{"lot": "B0"}])
        make_snapshot(hidden, lots=[{"lot": "U1"}])
    return Reader("auditor")


def basic(credentials):
    return {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}


def test_a_lot_has_its_quantities_its_description_and_the_age_of_its_source(reader):
    page = reader.page(INVENTORY)
    assert list(page) == ["@odata.context", "value"]
    assert page["@odata.context"] == "http://testserver/odata/$metadata#Inventory"
    assert page["value"][0] == {
        "TradingEntity": "BR",
        "CutOffDate": "2026-01-31",
        "Lot": "B1",
        "PurchaseContract": "P1",
        "Ownership": "entity",
        "Commodity": "Sugar",
        "Counterparty": "Usina",
        "Unit": "MT",
        "Quantity": Decimal("300.5"),
        "PricedQuantity": Decimal("100.5"),
        "UnpricedQuantity": 200,
        "SignedQuantity": Decimal("300.5"),
        "Warehouse": "Santos",
        "Country": "BR",
        "WarehousedOn": "2026-01-31",
        "HasTitle": True,
        "Marking": 'São "Paulo"\n',
        "SourceLoadedAt": "2026-01-31T12:00:00.25+00:00",
    }


def test_a_contract_keeps_every_digit_and_a_sale_is_signed(reader):
    (row,) = reader.rows(PHYSICALS)
    assert (row["Contract"], row["Side"], row["Ownership"], row["PricedQuantity"]) == ("S1", "sale", "entity", 0)
    assert (row["UnpricedQuantity"], row["SignedQuantity"]) == (LARGEST, -LARGEST)


def test_parameters_are_taken_however_they_are_written(reader):
    for written in (
        "(tradingentityid=BR,RG,cutOffDate=20260131)",
        "(tradingentityid=br, rg, cutOffDate=20260131)",
        "(tradingEntityId='rg, Br,RG', cutOffDate='20260131')",
        "( CUTOFFDATE = 20260131 , TradingEntityID = BR,RG )",
        '(tradingentityid="BR,RG",cutOffDate=20260131)',
        "(tradingentityid='BR','RG',cutOffDate=20260131)/",
        "%28tradingentityid%3D%27BR%2C%20RG%27%2CcutOffDate%3D20260131%29",
        "(tradingentityid=@e,cutOffDate=@d)?@e='BR,RG'&@d=20260131",
        "?@tradingentityid='BR,RG'&@cutOffDate=20260131",
        "()?tradingEntityId=BR,RG&cutoffdate=20260131",
    ):
        assert reader.lots(f"InventoryExtract{written}", 1) == ["B1", "R1"], written


def test_bad_parameters_and_paths_are_named(reader):
    for path, expected in {
        "InventoryExtract": (400, "invalid_parameters"),
        "InventoryExtract(tradingentityid='BR')": (400, "invalid_parameters"),
        "InventoryExtract('BR',20260131)": (400, "invalid_parameters"),
        "InventoryExtract(tradingentityid=BR,cutOffDate=0,cutOffDate=-1)": (400, "invalid_parameters"),
        "InventoryExtract(tradingentityid=BR,cutOffDate=0,side=sale)": (400, "invalid_parameters"),
        "InventoryExtract(tradingentityid='BR,cutOffDate=0)": (400, "malformed"),
        "InventoryExtract(tradingentityid='',cutOffDate=0)": (400, "invalid_entities"),
        "InventoryExtract(tradingentityid=BR,cutOffDate=20260231)": (400, "invalid_cut_off"),
        "InventoryExtract(tradingentityid=BR,cutOffDate=-2)": (400, "invalid_cut_off"),
        "InventoryExtract(tradingentityid=@e,cutOffDate=0)": (400, "unknown_alias"),
        "InventoryExtract(tradingentityid=B%00R,cutOffDate=0)": (404, "unknown_entity"),
        f"{INVENTORY}?cutOffDate=0": (400, "not_supported"),
        "Inventory('B1')": (400, "not_supported"),
        "Inventory/Lot": (404, "unknown_resource"),
        "Lots": (404, "unknown_resource"),
    }.items():
        assert error(reader.get(path)) == expected, path


def test_today_and_yesterday_are_those_of_the_business_zone(reader, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    with clock.unsafe_fixed_at(datetime(2026, 1, 30, 16, tzinfo=UTC)):
        assert reader.lots(resources.address(schema.INVENTORY, ["BR"], 0)) == ["B1"]
        assert reader.lots(resources.address(schema.INVENTORY, ["BR"], -1)) == ["B0"]
    assert reader.lots(resources.address(schema.INVENTORY, ["BR", "RG"], DAY)) == ["B1", "R1"]


def test_a_date_that_one_entity_lacks_is_a_404_that_names_it_and_starts_no_run(reader):
    requests = ExtractRequest.objects.count()
    response = reader.get("InventoryExtract(tradingentityid='BR,RG',cutOffDate=20260130)")
    assert error(response) == (404, "not_extracted")
    assert "RG has no extract for 2026-01-30" in response.text
    assert "latest is for 2026-01-31" in response.text
    assert ExtractRequest.objects.count() == requests


def test_an_empty_extract_is_an_answer(reader):
    page = reader.page("OpenContractsExtract(tradingentityid=RG,cutOffDate=20260131)", count="true")
    assert (page["@odata.count"], page["value"]) == (0, [])


def test_an_invisible_entity_refuses_the_whole_request_as_an_absent_one_does(reader):
    hidden, absent = (reader.get(INVENTORY.replace("RG", code)) for code in ("US", "XX"))
    assert error(hidden) == (404, "unknown_entity")
    assert hidden.text.replace("US", "XX") == absent.text


def test_an_entity_set_has_the_latest_date_of_each_visible_entity(reader):
    make_snapshot(Snapshot.objects.filter(entity__code="RG").get().entity, date(2026, 2, 2), lots=[{"lot": "R2"}])
    assert reader.lots("Inventory") == ["B1", "R2"]
    assert Reader("admin").lots("Inventory") == ["B1", "R2", "U1"]
    assert Reader("stranger").page("Inventory", count="true", filter="true")["@odata.count"] == 0


def test_power_querys_requests_lead_from_a_challenge_to_both_entity_sets(reader):
    client = Client(headers=POWER_QUERY)
    challenge = client.get("/odata", follow=True)
    assert error(challenge) == (401, "not_authenticated")
    assert challenge["WWW-Authenticate"].startswith("Basic realm=")

    credentials = basic(f"anyone:{reader.secret}")
    root = client.get("/odata/", headers=credentials).json()
    assert client.get(root["@odata.context"], headers=credentials)["Content-Type"] == "application/xml"
    answers = [client.get(f"/odata/{each['url']}?$top=1000", headers=credentials) for each in root["value"]]
    assert [len(each.json()["value"]) for each in answers] == [2, 1]
    assert answers[0]["Content-Type"].startswith("application/json;odata.metadata=minimal")
    assert answers[0]["OData-Version"] == "4.0"
    assert "no-store" in answers[0]["Cache-Control"]


def test_a_session_reads_but_a_password_or_a_bad_token_does_not(reader, cast):
    user, client = cast.user("auditor"), Client()
    client.force_login(user)
    assert client.get("/odata/Inventory").status_code == 200
    Token.objects.all().delete()
    for sent in ("Basic é", "Basic x", "Bearer", "Negotiate abc", f"Bearer {reader.secret}"):
        assert error(client.get("/odata/Inventory", headers={"Authorization": sent}))[0] == 401, sent
    user.set_password("secret")
    user.save()
    assert error(Client().get("/odata/Inventory", headers=basic("auditor:secret")))[0] == 401


def test_only_reading_is_allowed(reader):
    assert reader.client.head("/odata/Inventory").status_code == 200
    for path in ("Inventory", "$batch"):
        response = reader.client.post(f"/odata/{path}")
        assert (*error(response), response["Allow"]) == (405, "method_not_allowed", "GET, HEAD")


def test_select_gives_just_those_properties(reader):
    assert reader.page(INVENTORY, select="Quantity, Lot,Lot", top=1) == {
        "@odata.context": "http://testserver/odata/$metadata#Inventory(Quantity,Lot)",
        "value": [{"Quantity": Decimal("300.5"), "Lot": "B1"}],
    }
    assert reader.page(INVENTORY, select="*") == reader.page(INVENTORY)


def test_a_count_heeds_the_filter_and_not_the_window(reader):
    page = reader.page(INVENTORY, count="true", top=0, skip=1)
    assert (page["@odata.count"], page["value"], "@odata.nextLink" in page) == (2, [], False)
    assert reader.page(INVENTORY, count="true", filter="Lot eq 'R1'")["@odata.count"] == 1
    alone = reader.get(f"{INVENTORY}/$count", filter="Quantity gt 100")
    assert (alone.text, alone["Content-Type"]) == ("1", "text/plain")


def test_options_are_taken_in_any_case_and_without_the_dollar(reader):
    assert reader.lots("Inventory?OrderBy=Lot+desc&$TOP=1") == ["R1"]


def test_no_option_is_ignored(reader):
    for query, code in {
        **{f"{name}=1": "not_supported" for name in ("$expand", "$search", "$apply", "$compute", "$filtre", "colour")},
        **dict.fromkeys(("$top=-1", "$top=", "$top=1.5", "$skip=x", "$top=%D9%A3", "$top=" + "9" * 5000), "malformed"),
        **dict.fromkeys(("$count=1", "$top=1&top=2", "$filter=", "$select=", "$orderby=", "$filter=%FF"), "malformed"),
        **dict.fromkeys(("$select=Price", "$orderby=lot", "$filter=snapshot_id eq 1"), "unknown_property"),
        "$filter=Lot eq '%00'": "invalid_text",
        "$select=Lot($top=1)": "not_supported",
        "$skiptoken=1": "invalid_skiptoken",
    }.items():
        assert error(reader.get(f"Inventory?{query}")) == (400, code), query
    for path in ("", "$metadata", "Inventory/$count"):
        assert error(reader.get(path, top=1)) == (400, "not_supported"), path


def test_decimals_and_counts_come_as_strings_on_request(reader):
    response = reader.get(PHYSICALS, {"Accept": "application/json;IEEE754Compatible=true"}, count="true")
    assert "IEEE754Compatible=true" in response["Content-Type"]
    assert (response.json()["@odata.count"], response.json()["value"][0]["Quantity"]) == ("1", str(LARGEST))


def test_a_format_or_version_that_is_not_served_is_refused(reader):
    assert reader.get("Inventory", {"Accept": "text/html,*/*;q=0.8"}).status_code == 200
    assert reader.get("Inventory", {"Accept": "application/xml"}, format="JSON").status_code == 200
    assert list(reader.page("Inventory", format="application/json;odata.metadata=none")) == ["value"]
    for accept in (
        "application/atom+xml",
        "application/json;q=0",
        "application/json;odata.metadata=full",
        "x;a*=b'c'%ff",
    ):
        assert error(reader.get("Inventory", {"Accept": accept})) == (406, "not_acceptable"), accept
    assert error(reader.get("Inventory", format="csv")) == (406, "not_acceptable")
    assert error(reader.get("$metadata", format="json")) == (406, "not_acceptable")
    for header in ("OData-MaxVersion", "OData-Version"):
        assert error(reader.get("Inventory", {header: "3.0"})) == (400, "not_supported")
        assert reader.get("Inventory", {header: "4.01"}).status_code == 200
