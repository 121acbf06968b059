"""Importing profiles, and reading them on pages and through REST."""

import io
from pathlib import Path

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from dcr.actions.profiles import import_profiles
from dcr.hubs import profile_file
from dcr.hubs.builtin import BuiltinHub
from dcr.hubs.protocol import VendorId
from dcr.models import HubProfile, HubRevision, Settings
from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.dcr_hub import change_profile, make_profile
from tests.support.dcr_reltio import CLIENT, SECRET, Tenant, error
from tests.support.rest import Caller, problem, read
from tests.support.surfaces import signed_in
from tracker.common.errors import Invalid, TooLarge

pytestmark = pytest.mark.django_db
EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "profiles.csv"
ID = VendorId("individual", "WCAM001")


def load(*rows, **options):
    done = import_profiles(SYSTEM, "\n".join(rows).encode(), **options)
    return done.created, done.changed, done.unchanged


def profile(uri):
    return BuiltinHub().profiles([uri])[uri]


def test_the_example_loads_once_and_keeps_its_text(capsys):
    for options in (["--dry-run"], ["--source", "onekey"], ["--source", "OneKey"]):
        call_command("import_profiles", EXAMPLE, *options)
    assert capsys.readouterr().out.splitlines() == [
        "Dry run, nothing stored: 4 created, 0 changed, 0 unchanged",
        "4 created, 0 changed, 0 unchanged",
        "0 created, 0 changed, 4 unchanged",
    ]
    assert profile("entities/hcp2").attributes["PostalCode"] == [("02115", "OneKey")]
    assert profile("entities/hco1").vendor_ids == [("workplace", "WCAH00000201")]
    assert HubRevision.objects.count() == 4


def test_a_row_without_a_uri_is_found_again_by_its_vendors_id_or_its_values():
    uri = make_profile(LastName="Roy", vendor_ids=[ID])
    rows = "Type,Country,OneKey ID,Last Name", "hcp,ca,WCAM001,King", "HCP,CA,WCAM002,Gill", "HCP,CA,,Lee"
    assert (load(*rows), load(*rows)) == ((2, 1, 0), (0, 0, 3))
    assert profile(uri).attributes == {"LastName": [("King", "Import"), ("Roy", "CRM")]}
    make_profile(LastName="Twin", vendor_ids=[ID])
    with pytest.raises(Invalid, match=r"Row 2: .* both hold WCAM001"):
        load(*rows)


def test_an_import_brings_the_ov_uri_and_corrects_an_id_and_a_blank_changes_nothing():
    uri = make_profile(LastName="Roy")
    load("uri,individualEid,LastName,City", f"{uri},WCAM009,,Hull")
    assert (bool(profile(uri).ov_uri("WCAM009")), profile(uri).value("LastName")) == (True, "Roy")
    load("uri,onekey_id,country", f"{uri},WCAM001,FR")
    assert (profile(uri).vendor_ids, profile(uri).country) == ([ID], "FR")


def test_importing_the_same_file_again_does_not_undo_an_approved_change():
    rows = "uri,type,country,LastName", "a1,HCP,CA,Roy"
    load(*rows)
    change_profile("entities/a1", LastName="King")
    assert (load(*rows), profile("entities/a1").value("LastName")) == ((0, 0, 1), "King")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("b1,Person,CA,,Roy", "HCP or HCO"),
        ("b1,HCP,Canada,,Roy", "two letters"),
        ("b/1,HCP,CA,,Roy", "not a URI"),
        ("b1,,CA,,Roy", "needs a type"),
        ("b1,HCP,CA,n/a,Roy", "not a vendor's id"),
        (f"b1,HCP,CA,,{'x' * 2001}", "longer than 2,000"),
        ("b1,HCP,CA,,R\0y", "NUL"),
        ("a1,HCP,CA,,Gill", "Row 2 is about the same profile"),
        ("a1,HCO,CA,,Roy", "is an HCP"),
    ],
    ids=lambda each: each[:20],
)
def test_one_bad_row_stops_the_whole_file(row, words):
    with pytest.raises(Invalid, match=f"Row 3: .*{words}"):
        load("uri,type,country,onekey_id,LastName", "a1,HCP,CA,,Roy", row, "c1,HCP,CA,,Lee")
    assert not HubProfile.objects.exists()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Name,City\nClinic,Hull", "missing_column"),
        ("type,country,Name", "empty_file"),
        ("type,country,First Name,first_name\nHCP,CA,A,B", "duplicate_column"),
        ("type,country,,Name\nHCO,CA,A,B", "malformed_table"),
    ],
)
def test_a_header_that_cannot_work_is_refused(text, code):
    with pytest.raises(Invalid) as raised:
        load(text)
    assert raised.value.code == code


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(profile_file, "MAX_PROFILES", 1)
    with pytest.raises(TooLarge):
        load("type,country,Name", "HCO,CA,A", "HCO,CA,B")


def test_a_workbook_comes_through_rest_with_what_was_skipped(cast):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Clinics of May"], ["type", "country", "Name", "Beds"], ["HCO", "CA", "A", 12]]):
            sheet.write_row(number, 0, row)
    admin = Caller("admin")

    def post(**fields):
        file = SimpleUploadedFile("p.xlsx", stream.getvalue())
        return admin.client.post("/api/v1/profile-imports/", {"file": file, **fields})

    assert problem(post(dryrun="true")) == problem(post(source="a\0")) == (400, "invalid")
    assert read(post(dry_run="true"))["created"] == 1
    done = read(post(source="CRM"))
    assert (done["created"], len(done["skipped"])) == (1, 1)
    (found,) = read(admin.get("profiles/", type="hco"))["results"]
    assert found["attributes"]["Beds"] == [{"value": "12", "source": "CRM"}]


def test_rest_pages_through_profiles_and_history_and_names_twins(cast):
    first, second = (make_profile(LastName="Roy", vendor_ids=[ID]) for _ in range(2))
    change_profile(first, LastName="King")
    admin, key = Caller("admin"), first.removeprefix("entities/")
    page = read(admin.get("profiles/", page_size=1))
    assert [each["uri"] for each in page["results"] + read(admin.client.get(page["next"]))["results"]] == [
        second,
        first,
    ]
    assert read(admin.get(f"profiles/{key}/"))["twins"] == [second]
    page = read(admin.get(f"profiles/{key}/history/", page_size=1))
    assert page["results"][0]["changes"] == [{"attribute": "LastName", "old": "Roy", "new": "King", "source": "ERP"}]
    assert read(admin.client.get(page["next"]))["next"] is None
    for query in ({"name": "x"}, {"type": "x"}, {"country": "\0"}, {"q": "\0"}, {"q": "x" * 201}, {"cursor": "x"}):
        assert problem(admin.get("profiles/", **query))[0] == 400
    assert problem(admin.get("profiles/%00/")) == (404, "not_found")


def test_pages_show_users_text_as_text_and_name_bad_rows(cast):
    uri, admin = make_profile(Name="<b>Clinic</b>", items="twelve"), signed_in(cast, "admin")
    for page in ("profiles/", f"profiles/{uri.removeprefix('entities/')}/"):
        text = admin.get(f"/dcr/{page}").text
        assert ("&lt;b&gt;Clinic" in text, "<b>Clinic" in text, "twelve" in text) == (True, False, True)
    file = SimpleUploadedFile("p.csv", b"type,country,Name\nHCO,Canada,A")
    refused = admin.post("/dcr/import-profiles/", {"file": file})
    assert (refused.status_code, "Row 2: The country" in refused.text) == (400, True)


@pytest.mark.django_db(transaction=True)
def test_two_imports_of_one_file_make_each_profile_once():
    rows = "type,country,Name", "HCO,CA,Clinic"
    assert racing.behind(lambda: load(*rows), lambda: load(*rows)) == [(0, 0, 1)]


def test_a_request_placed_in_the_hub_is_registered_and_shows_on_its_profile(cast, django_capture_on_commit_callbacks):
    uri, admin = make_profile(LastName="Roy"), Caller("admin")
    body = {"type": "HCP", "country": "CA", "entity": uri, "changes": [{"attribute": "LastName", "new": "King"}]}
    assert problem(admin.post("hub-requests/", body | {"externalInfo": {"a": "\0"}})) == (400, "invalid_text")
    placed = read(admin.post("hub-requests/", body | {"externalInfo": {"Ticket": "T-1"}}), 201)
    made = read(admin.post("dcrs/register/", {"change_request": placed["uri"]}), 201)
    assert made["externalInfo"]["Ticket"] == "T-1"

    key, browser = uri.removeprefix("entities/"), signed_in(cast, "admin")
    open_requests, history = browser.get(f"/dcr/profiles/{key}/").text.split("<h2>History")
    assert (f"#{made['id']}<" in open_requests, f"#{made['id']}<" in history) == (True, False)
    payload = {"clientRequestId": made["request_client_id"], "requestStatus": "VAS_FOUND"}
    with django_capture_on_commit_callbacks(execute=True):
        admin.post("dcr-events/", {"eventId": "e1", "eventType": "ONEKEY_RESPONSE", "eventPayload": payload})
    open_requests, history = browser.get(f"/dcr/profiles/{key}/").text.split("<h2>History")
    assert (f"#{made['id']}<" in open_requests, f"#{made['id']}<" in history) == (False, True)


def test_with_reltio_profiles_are_read_there_and_nothing_is_imported(cast, monkeypatch):
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_RELTIO", SECRET)
    with Tenant() as tenant:
        Settings.objects.create(
            hub_kind="reltio",
            hub_url=f"{tenant.url}/reltio/api/tenant",
            hub_token_url=f"{tenant.url}/oauth/token",
            hub_client_id=CLIENT,
            hub_credential="RELTIO",
        )
        key, browser = tenant.add(LastName="Roy").removeprefix("entities/"), signed_in(cast, "admin")
        assert "Roy" in browser.get("/dcr/profiles/?q=ro").text
        assert "Reltio keeps" in browser.get(f"/dcr/profiles/{key}/").text
        assert problem(Caller("admin").client.post("/api/v1/profile-imports/")) == (409, "hub_not_builtin")
        tenant.mishaps["_search"] = error(503, "Closed for the night")
        down = browser.get("/dcr/profiles/")
        assert (down.status_code, "Closed for the night" in down.text) == (503, True)


def test_an_import_that_brings_the_id_frees_a_waiting_request_at_once(office, doctor):
    office.configure(wait_for_ok_ov_before_accept=True)
    office.answer(waiting := office.ask(doctor), "VAS_FOUND")
    office.work()
    assert office.state(waiting)[0] == "PENDING"
    load("uri,onekey_id", f"{doctor},WCAM001")
    office.work()
    assert office.state(waiting)[0] == "APPROVED"
