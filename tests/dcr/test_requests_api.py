"""Raising requests and posting events over REST."""

import io
import json

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dcr.hubs.builtin import BuiltinHub
from dcr.models import Event, Request, Settings
from tests.support.dcr_hub import approval
from tests.support.dcr_requests import event
from tests.support.rest import Caller, problem, read
from tracker.models import Token

NEW = {"type": "HCP", "country": "CA", "changes": [{"attribute": "LastName", "new": "Roy"}]}


@pytest.fixture
def steward(office):
    return Caller("steward")


def test_an_administrator_needs_no_configuration(cast):
    admin = Caller("admin")
    assert (read(admin.get("dcrs/"))["results"], Settings.objects.count()) == ([], 0)
    made = read(admin.post("dcrs/", NEW), 201)
    assert (made["status"], made["externalInfo"]["RequestClientID"]) == ("PENDING", made["request_client_id"])
    assert {"OKSTATUS", "OKREQUESTID", "OKSENTDATE"} <= made["externalInfo"].keys()

    assert read(admin.post("dcr-events/", event(made["request_client_id"], "VAS_FOUND")), 202)["outcome"] == "stored"
    assert read(admin.get(f"dcrs/{made['id']}/"))["status"] == "APPROVED"
    assert read(admin.get(f"items/{made['item']}/"))["state"] == "closed"


def test_a_request_keeps_the_values_at_entry_and_points_out_another_on_the_same_attribute(steward, office, doctor):
    first = office.ask(doctor, LastName="Costa", Segment="A")
    office.ask(doctor, Specialty="Urology")
    changes = [{"attribute": "last name", "old": "Silva", "new": " Roy "}, {"attribute": "Fax", "new": 5551234}]
    made = read(steward.post("dcrs/", NEW | {"country": "ca", "entity": doctor, "changes": changes}), 201)

    assert made["changes"] == [
        {"attribute": "LastName", "old": "Silva", "new": "Roy"},
        {"attribute": "Fax", "old": None, "new": "5551234"},
    ]
    assert (made["label"], made["at_entry"]["Specialty"]) == ("Ana Silva", "Oncology")
    assert made["overlaps"] == [{"attribute": "LastName", "request": first}]
    office.answer(first, "VAS_NOT_FOUND")
    assert office.shown(made["id"])["overlaps"] == []


def test_a_bad_request_is_refused_with_its_cause(steward, doctor):
    def changing(*changes, **more):
        return {"changes": [dict(zip(("attribute", "new", "old"), each, strict=False)) for each in changes], **more}

    for wrong, expected in [
        ({"type": "HCX"}, (400, "invalid")),
        ({"country": "Canada"}, (400, "invalid")),
        ({"country": None}, (400, "invalid")),
        ({"colour": "red"}, (400, "invalid")),
        ({"source": "one key"}, (400, "invalid")),
        ({"entity": "entities/none"}, (400, "unknown_entity")),
        ({"entity": doctor, "type": "HCO"}, (400, "other_profile")),
        ({"entity": doctor, "country": "FR"}, (400, "other_profile")),
        ({"changes": "LastName"}, (400, "invalid")),
        ({"changes": [None]}, (400, "invalid")),
        (changing(), (400, "invalid")),
        (changing(("Name", "")), (400, "invalid")),
        (changing(("Name",)), (400, "invalid")),
        (changing(("_", "a")), (400, "invalid")),
        (changing(("Name", {"a": 1})), (400, "invalid")),
        (changing(("Name", "a\0")), (400, "invalid_text")),
        (changing(("Name", "\ud800")), (400, "invalid_text")),
        (changing(("Name", "a" * 2001)), (400, "too_long")),
        (changing(("Name", "a"), ("name", "b")), (400, "repeated_attribute")),
        (changing(*((f"A{n}", "a") for n in range(101))), (400, "invalid")),
        (changing(("LastName", "Roy", "Costa"), entity=doctor), (409, "stale")),
    ]:
        assert problem(steward.post("dcrs/", NEW | wrong)) == expected, wrong
    assert not Request.objects.exists()


def test_a_bad_event_is_refused_and_in_a_list_spoils_no_other(office):
    vendor, good = Caller("onekey"), event("X", "VAS_FOUND")
    bad = [
        7,
        good | {"eventId": " "},
        good | {"eventId": "e" * 201},
        good | {"eventType": "OTHER"},
        good | {"eventPayload": []},
        event("", "VAS_FOUND"),
        event("X", None),
        event("X", ["VAS_FOUND"]),
        event("X", "VAS_FOUND", individualEidValidated={}),
        event("X", "VAS_FOUND", note="a\0"),
        event("X", "VAS_FOUND", note="\ud800"),
        event("X", "VAS_FOUND", score=float("nan")),
    ]
    assert [problem(vendor.post("dcr-events/", json.dumps(each)))[0] for each in bad] == [400] * len(bad)
    assert problem(vendor.post("dcr-events/", event("X", "VAS_FOUND", note="a" * 70_000)))[0] == 413
    assert problem(vendor.post("dcr-events/", [0] * 10_001)) == (413, "too_many_events")

    results = read(vendor.post("dcr-events/", [*bad, good, good]), 202)["results"]
    assert [each["outcome"] for each in results] == ["rejected"] * len(bad) + ["stored", "repeated"]
    assert Event.objects.get().event_id == good["eventId"]


def test_lists_are_filtered_and_paged_in_a_fixed_number_of_queries(steward, office, doctor):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            read(steward.get("dcrs/"))
        return len(captured)

    ids = [office.ask(doctor)]
    few = queries()
    ids += [office.ask(doctor), office.ask(country="FR"), office.ask(type="HCO")]
    office.answer(ids[0], "VAS_NOT_FOUND")
    assert queries() == few

    def listed(route="dcrs/", key="id", **query):
        return [row[key] for row in read(steward.get(route, **query))["results"]]

    assert listed(status="PENDING", type="HCP") == [ids[2], ids[1]]
    assert listed(stage="rejected") == listed("dcr-events/", "request", request=ids[0]) == [ids[0]]
    assert (listed(country="fr"), listed(entity=doctor)) == ([ids[2]], [ids[1], ids[0]])
    following = read(steward.client.get(read(steward.get("dcrs/", page_size=3))["next"]))
    assert ([row["id"] for row in following["results"]], following["next"]) == ([ids[0]], None)
    for query in ({"colour": "red"}, {"status": "Open"}, {"entity": "\0"}):
        assert problem(steward.get("dcrs/", **query))[0] == 400
    assert problem(steward.get(f"dcrs/{10**30}/"))[0] == 404


def test_a_request_in_the_hub_is_registered_once_and_only_while_it_is_open(steward, office, doctor):
    hub = BuiltinHub()
    uri, closed = (approval(hub, doctor, ("LastName", "Older", "Roy")).request for _ in range(2))
    hub.reject([closed])
    made = read(steward.post("dcrs/register/", {"change_request": uri}), 201)
    assert (made["change_request"], made["changes"][0]["old"]) == (uri, "Older")
    office.answer(made["id"], "VAS_FOUND")
    assert office.state(made["id"])[1] == "conflict"

    for wrong, code in ((uri, "already_registered"), (closed, "already_decided"), ("x", "unknown_change_request")):
        assert problem(steward.post("dcrs/register/", {"change_request": wrong}))[1] == code


def upload(caller, content, **options):
    file = SimpleUploadedFile("requests", content if isinstance(content, bytes) else content.encode())
    return caller.client.post("/api/v1/dcrs/upload/", {"file": file, **options})


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_spreadsheets_rows_are_gathered_into_requests_and_raised_once(steward, doctor, kind):
    rows = [
        ["Request", "Type", "Country", "Entity", "Attribute", "Old", "New", "Owner"],
        ["", "", "", doctor, "LastName", "Silva", "Müller", "me"],
        ["clinic", "hco", "NA", "", "Name", "", "St Mary", "me"],
        ["", "", "", doctor, "Segment", "B", "", "me"],
        ["Clinic.", "", "", "", "PostalCode", "", "01234", "me"],
    ]
    content = "\r\n".join(";".join(row) for row in rows).encode("cp1252")
    if kind == "xlsx":
        with xlsxwriter.Workbook(file := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        content = file.getvalue()

    tried = read(upload(steward, content, dry_run="true"))
    assert (len(tried["results"]), tried["skipped"], Request.objects.count()) == (2, ['The column "Owner"'], 0)
    made = read(upload(steward, content), 201)["results"]
    assert [(row["type"], row["country"], [each["new"] for each in row["changes"]]) for row in made] == [
        ("HCP", "CA", ["Müller", ""]),
        ("HCO", "NA", ["St Mary", "01234"]),
    ]
    assert (problem(upload(steward, content)), Request.objects.count()) == ((409, "already_asked"), 2)


def test_one_bad_row_refuses_the_file_and_is_named(steward, doctor):
    start = "request,type,country,entity,attribute,old,new\na,HCP,CA,,LastName,,Roy\n"
    for row, cause in [
        (",HCP,CA,,LastName,,Costa", "one label in request"),
        ("a,HCP,FR,,FirstName,,Ana", "an earlier row"),
        ("b,HCP,CA,,LastName,Silva,Costa", "no entity"),
        ("b,HCP,CA,,LastName,,Roy", "the same as row 2"),
        (f",,,{doctor},LastName,,", "no new value"),
        (f",,,{doctor},LastName,Costa,Roy", 'is "Silva" now'),
        (",,,entities/none,LastName,,Roy", "no profile"),
    ]:
        detail = upload(steward, start + row).json()["detail"]
        assert (detail[:6], cause in detail) == ("Row 3:", True), detail
    assert problem(upload(steward, "entity,attribute\nentities/a,Name")) == (400, "missing_column")
    assert problem(upload(steward, start, dryrun="true"))[0] == 400
    assert not Request.objects.exists()


def test_a_revoked_token_posts_and_reads_no_events(office):
    vendor = Caller("onekey")
    assert vendor.post("dcr-events/", event("absent", "VAS_FOUND")).status_code == 202
    Token.objects.all().delete()
    assert vendor.post("dcr-events/", event("absent", "VAS_FOUND")).status_code == 401
    assert (vendor.get("dcr-events/").status_code, Event.objects.count()) == (401, 1)
