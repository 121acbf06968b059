"""Raising, correcting, uploading and registering requests on the pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dcr.hubs.builtin import BuiltinHub
from dcr.models import Request
from tests.support.dcr_hub import approval, change_profile, make_profile
from tests.support.dcr_pages import client_of, typed_over, words
from tests.support.server import CHECKOUT


@pytest.fixture
def steward(office):
    return client_of("steward")


def form_of(uri):
    return f"/dcr/profiles/{uri.removeprefix('entities/')}/change/"


def test_only_what_was_typed_over_emptied_or_added_is_asked_for(steward):
    url = form_of(make_profile(LastName="Silva", Specialty="Oncology", Note="Two\nlines"))
    page = steward.get(url)
    assert '<textarea id="new-10" name="new"' in page.text
    form = typed_over(page, ("Segment", "A"), LastName="Roy", Specialty="") | {"source": "CRM", "comment": "Married."}
    done = steward.post(url, form, follow=True)
    request = Request.objects.get()
    assert request.changes == [["LastName", "Silva", "Roy"], ["Specialty", "Oncology", ""], ["Segment", "", "A"]]
    assert (request.source, request.comment) == ("CRM", "Married.")
    assert "LastName Silva Roy Specialty Oncology (none) Segment (none) A" in words(done)


def test_the_form_points_out_an_open_request_on_the_same_attribute(steward, office, doctor):
    office.answer(office.ask(doctor, Specialty="Surgery"), "VAS_NOT_FOUND")
    pk = office.ask(doctor, lastname="Roy")
    page = steward.get(form_of(doctor))
    assert {line.attribute: line.open_requests for line in page.context["lines"] if line.open_requests} == {
        "LastName": [pk]
    }
    assert f"Open request #{pk} already changes this." in words(page)


def test_a_value_that_changed_under_the_form_is_shown_and_what_was_typed_is_kept(steward, doctor):
    url = form_of(doctor)
    form = typed_over(steward.get(url), ("Tier", "1"), LastName="Roy")
    change_profile(doctor, LastName="Gill", Specialty="Surgery")
    refused = steward.post(url, form)
    assert (refused.status_code, Request.objects.count()) == (409, 0)
    assert '"Gill" now, not "Silva"' in words(refused)
    steward.post(url, typed_over(refused))
    assert Request.objects.get().changes == [["LastName", "Gill", "Roy"], ["Tier", "", "1"]]


def test_a_new_profile_needs_a_country_and_a_value(steward):
    url = "/dcr/new/HCO/"
    page = steward.get(url)
    assert "at least one change" in words(steward.post(url, typed_over(page) | {"country": "fr"}))
    assert "two letters" in words(steward.post(url, typed_over(page, Name="Clinic")))
    steward.post(url, typed_over(page, Name="Clinic") | {"country": "fr"})
    request = Request.objects.get()
    assert (request.creates, request.type, request.country, request.label) == (True, "HCO", "FR", "Clinic")
    assert steward.get("/dcr/new/other/").status_code == 404


@pytest.mark.parametrize(
    "spoilt",
    [
        {"old": []},
        {"added_attribute": [""], "added_new": ["nameless"]},
        {"added_attribute": ["a\0"], "added_new": ["b"]},
        {"added_attribute": ["last_name"], "added_new": ["twice"]},
        {"added_attribute": ["Note"], "added_new": ["x" * 2001]},
        {"source": "OneKey"},
    ],
)
def test_a_bad_form_raises_nothing(steward, doctor, spoilt):
    form = typed_over(steward.get(form_of(doctor)), LastName="Roy") | spoilt
    assert (steward.post(form_of(doctor), form).status_code, Request.objects.count()) == (400, 0)


def test_a_correction_starts_from_what_was_asked_and_replaces_the_request(steward, office, doctor):
    pk = office.ask(doctor, LastName="Ryo", Tier="1")
    url = f"/dcr/requests/{pk}/correct/"
    page = steward.get(url)
    assert "already changes this" not in page.text
    done = steward.post(url, typed_over(page, LastName="Roy"), follow=True)
    assert Request.objects.get(replaces=pk).changes == [["LastName", "Silva", "Roy"], ["Tier", "", "1"]]
    assert f"Corrects #{pk}" in words(done)
    assert "Correct and resubmit" not in steward.get(f"/dcr/requests/{pk}/").text
    assert steward.post(url, typed_over(page)).status_code == 409


def test_a_rejected_new_profile_can_be_corrected_to_another_country(steward, office):
    office.answer(pk := office.ask(), "VAS_NOT_FOUND", responseComment="Not in Canada.")
    page = steward.get(url := f"/dcr/requests/{pk}/correct/")
    assert "The vendor said: Not in Canada." in words(page)
    steward.post(url, typed_over(page) | {"country": "US"})
    assert Request.objects.get(replaces=pk).country == "US"


def test_a_spreadsheet_is_checked_raised_and_then_refused_as_a_repeat(steward):
    def upload(**options):
        file = SimpleUploadedFile("changes.csv", (CHECKOUT / "docs/examples/data-changes.csv").read_bytes())
        return steward.post("/dcr/upload/", {"file": file, **options})

    assert "It would raise 2 requests" in words(upload(dry_run=""))
    assert not Request.objects.exists()
    assert "Zoë Tremblay New HCP · CA" in words(upload())
    assert "Nothing was raised. The request that starts in row 2: It asks for the same" in words(upload())
    assert Request.objects.count() == 2


def test_a_request_in_the_hub_is_registered(steward, doctor):
    uri = approval(BuiltinHub(), doctor, ("LastName", "Silva", "Roy")).request
    refused = steward.post("/dcr/register/", {"change_request": "changeRequests/none"})
    assert (refused.status_code, "The hub has no change request" in refused.text) == (400, True)
    assert uri in words(steward.post("/dcr/register/", {"change_request": f" {uri} "}, follow=True))
    assert Request.objects.get().hub_request == uri
