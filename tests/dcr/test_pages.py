"""The list of requests, and a request's own page."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dcr.actions.raising import upload_requests
from dcr.queries import timeline
from tests.support.cast import SYSTEM
from tests.support.dcr_hub import change_profile
from tests.support.dcr_pages import client_of, words
from tests.support.dcr_requests import event, profile
from tracker.actions.overdue import mark_overdue
from tracker.common import clock


@pytest.fixture
def steward(office):
    return client_of("steward")


def listed(client, query=""):
    return [row["id"] for row in client.get(f"/dcr/?{query}").context["rows"]]


def act(client, pk, transition, **fields):
    url = f"/dcr/requests/{pk}/"
    form = {
        "transition": transition,
        "comment": "Checked by phone.",
        "version": client.get(url).context["item"].version,
    }
    return client.post(url, form | fields, follow=True)


def raise_many(office, count):
    rows = "".join(f"{number},HCP,CA,LastName,Name {number} of {count}\n" for number in range(count))
    made = upload_requests(office.steward, f"request,type,country,attribute,new\n{rows}".encode()).requests
    office.post(*(event(each.client_id, "VAS_IN_PROGRESS") for each in made))
    return [each.pk for each in made]


def test_empty_pages_say_how_to_start(steward):
    assert "Raise the first one" in words(steward.get("/dcr/"))
    assert "Raise the first one" not in words(client_of("reader").get("/dcr/"))
    assert "No events to show" in words(steward.get("/dcr/events/"))
    assert "Nothing to report" in words(steward.get("/dcr/report/"))


def test_the_list_shows_open_requests_unless_asked_for_others(steward, office, doctor):
    rejected, changing, new = office.ask(), office.ask(doctor), office.ask(type="HCO", country="FR", Name="Clinic")
    office.answer(rejected, "VAS_NOT_FOUND")
    assert listed(steward, "type=&country=") == [new, changing]
    assert listed(steward, "status=any&order=oldest") == [rejected, changing, new]
    assert listed(steward, "stage=rejected") == listed(steward, f"q=%23{rejected}") == [rejected]
    assert (
        listed(steward, "q=SILVA") == listed(steward, f"q={office.shown(changing)['request_client_id']}") == [changing]
    )
    assert listed(steward, "country=fr") == [new]
    for query in ("stage=none", "age=2d", "q=%00", "closed_to=never", "cursor=x"):
        assert steward.get(f"/dcr/?{query}").status_code == 400


@pytest.mark.parametrize("address", ["/dcr/", "/dcr/?country=CA", "/dcr/report/", "/dcr/report/?closed_to=2000-01-01"])
def test_each_count_leads_to_that_many_requests(steward, office, address):
    for days, country in ((0, "CA"), (2, "US"), (20, "CA"), (21, "CA")):
        with clock.unsafe_fixed_at(clock.now() - timedelta(days)):
            office.ask(country=country)
    office.answer(office.ask(), "VAS_NOT_FOUND")
    office.by_hand(office.ask(), "rejection")
    office.by_hand(office.ask(), "withdrawal")
    mark_overdue(SYSTEM)
    links = set(re.findall(r'<td class="number"><a href="/dcr/\?([^"]*)"[^>]*>(\d+)<', steward.get(address).text))
    assert len(links) >= 3
    for query, count in links:
        assert len(listed(steward, html.unescape(query))) == int(count), query


def test_lists_are_paged_and_take_no_more_queries_when_full(steward, office):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for address in ("/dcr/", "/dcr/events/", "/dcr/report/", "/api/v1/dcrs/export/csv/"):
                assert steward.get(address).status_code == 200
        return len(made)

    ids = raise_many(office, 1)
    queries()
    few = queries()
    ids += raise_many(office, 59)
    # Only a list that goes beyond its page is counted.
    assert queries() == few + 1
    for order, expected in (("oldest", ids), ("", ids[::-1])):
        first = steward.get(f"/dcr/?order={order}").context
        assert [row["id"] for row in first["rows"]] == expected[:50]
        assert listed(steward, f"order={order}&cursor={first['onward']}") == expected[50:]


def test_a_request_shows_its_events_in_order_with_its_record_and_external_info(steward, office, doctor):
    pk = office.ask(doctor, LastName="<b>Roy</b>")
    office.answer(pk, "VAS_IN_PROGRESS")
    office.answer(pk, "VAS_FOUND", individualEidValidated="WCAM1", items="<i>kept</i>")
    office.answer(pk, "VAS_NOT_FOUND")
    page = steward.get(f"/dcr/requests/{pk}/")
    assert "<b>Roy" not in page.text
    assert "<i>kept" not in page.text
    story = (
        *("LastName Silva <b>Roy</b>", "Specialty Oncology", "steward created it", "VAS_IN_PROGRESS Left the request"),
        *("VAS_FOUND Approved the request", "items <i>kept</i>", "changed the profile", "Contradicts the decision"),
        *("Exception #", "RESPONSE_STATUS VAS_FOUND", "externalInfo", "OK-Individual-EidValidated WCAM1"),
    )
    assert re.search(".*".join(map(re.escape, story)), words(page))
    assert "Propose" not in page.text


def test_a_long_timeline_shows_its_latest_steps_and_says_so(steward, office):
    client_id = office.shown(pk := office.ask())["request_client_id"]
    office.post(*(event(client_id, f"STEP_{number}") for number in range(timeline.MOST)))
    page = steward.get(f"/dcr/requests/{pk}/")
    assert len(page.context["timeline"].steps) == timeline.MOST
    assert "These are the latest steps" in page.text
    assert f"traced the vendor's answer STEP_{timeline.MOST - 1}" in words(page)


def test_a_request_says_what_it_waits_for(steward, office, doctor):
    office.configure(wait_for_ok_ov_before_accept=True)
    office.answer(pk := office.ask(doctor), "VAS_FOUND")
    assert f"Waiting for: The OV URI of {doctor}" in words(steward.get(f"/dcr/requests/{pk}/"))


def test_two_stewards_settle_a_conflict_on_the_page(steward, office, doctor):
    pk = office.ask(doctor)
    change_profile(doctor, LastName="Gill")
    office.answer(pk, "VAS_FOUND")
    assert "Requested LastName Silva Gill Roy" in words(steward.get(f"/dcr/requests/{pk}/"))
    short = act(steward, pk, "Propose approval", comment="ok")
    assert (short.status_code, ">ok</textarea>" in short.text) == (400, True)

    assert 'value="Confirm approval" disabled' in act(steward, pk, "Propose approval").text
    assert act(steward, pk, "Confirm approval").status_code == 403
    assert act(client_of("checker"), pk, "Confirm approval", version=1).status_code == 409
    assert profile(doctor).value("LastName") == "Gill"
    act(client_of("checker"), pk, "Confirm approval")
    assert (office.state(pk), profile(doctor).value("LastName")) == (("APPROVED", "approved"), "Roy")


def test_a_comment_joins_the_timeline_and_the_page_acts_on_no_other_item(cast, steward, office):
    assert "steward commented" in words(act(steward, office.ask(), ""))
    office.post(event("nobody", "VAS_FOUND"))
    (stray,) = steward.get("/dcr/events/?outcome=unmatched").context["rows"]
    form = {"transition": "Close", "comment": "Not a request.", "version": 1}
    assert steward.post(f"/dcr/requests/{stray.exception_id}/", form).status_code == 404
    assert stray.exception.is_open


def test_a_profile_leads_to_its_form_and_requests_under_its_own_tab(steward, office, doctor):
    pk, url = office.ask(doctor), f"/dcr/profiles/{doctor.removeprefix('entities/')}/"
    page = steward.get(url).text
    for part in (f'href="{url}change/"', f'href="/dcr/requests/{pk}/"', 'aria-current="true">Profiles'):
        assert part in page
    assert "Request a change" not in client_of("reader").get(url).text
