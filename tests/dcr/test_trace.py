"""The decision table, externalInfo and the validation record; and events that come twice, early, late or astray."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from dcr.actions import entering, events
from dcr.actions.raising import register
from dcr.hubs import builtin
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Chore, Event, HubRevision, Route
from tests.support.dcr_hub import approval
from tests.support.dcr_requests import event, exceptions, profile
from tracker.common import clock
from tracker.models import Item

REJECTIONS = ["VAS_NOT_FOUND", "VAS_FOUND_BUT_INVALID", "VAS_INCOHERENT_REQUEST", "VAS_DUPLICATE_REQUEST"]


@pytest.mark.parametrize(
    ("status", "decided"),
    [
        ("VAS_FOUND", "APPROVED"),
        *((each, "REJECTED") for each in REJECTIONS),
        *((each, "PENDING") for each in ("VAS_IN_PROGRESS", "vas_found", "VAS_FOUND_ELSEWHERE")),
    ],
)
def test_the_table_decides_the_request_its_item_and_the_hub(office, doctor, status, decided):
    pk = office.ask(doctor, LastName="Roy")
    office.answer(pk, status)

    assert office.state(pk)[0] == decided
    assert profile(doctor).value("LastName") == ("Roy" if decided == "APPROVED" else "Silva")
    row = office.shown(pk)
    in_hub = BuiltinHub().change_request(row["change_request"])
    assert in_hub.state == {"APPROVED": "applied", "REJECTED": "rejected", "PENDING": "open"}[decided]
    assert in_hub.external_info == row["externalInfo"]
    assert ("stage" in row["externalInfo"]) == (not Chore.objects.exists()) == (decided != "PENDING")


def at(text):
    return clock.unsafe_fixed_at(datetime.fromisoformat(text).replace(tzinfo=UTC))


def played(office, simulator, monkeypatch, type, key, client_id, times, status, **payload):
    monkeypatch.setattr(entering, "get_random_string", lambda length: client_id)
    hub = BuiltinHub()
    new = approval(hub, "", ("Name", "", "Before"), type=type)
    with monkeypatch.context() as patch:
        patch.setattr(builtin, "get_random_string", lambda length: key)
        hub.apply([new])
    with at(times[0]):
        pk = office.ask(f"entities/{key}", type=type, Name="After")
    with at(times[1]):
        office.work()
    with at(times[2]):
        office.answer(pk, status, **payload)
    row = office.shown(pk)
    assert hub.change_request(row["change_request"]).external_info == row["externalInfo"]
    return row["externalInfo"]


def in_both_examples(client_id):
    return {
        **dict.fromkeys(("User", "CreatedBy"), "UI"),
        **dict.fromkeys(("DCR_InsertUpdate", "RequestProcess"), "U"),
        **dict.fromkeys(("OK-Activity-EidSource", "OK-Activity-EidValidated", "OK-Address-EidSource"), ""),
        **dict.fromkeys(("OK-Individual-EidSource", "OK-Individual-EidValidated", "OK-Workplace-EidSource"), ""),
        "System": "RELTIO",
        "Vendor": "OK",
        "Country": "CA",
        "DCRStatus": "Pending",
        "OKSTATUS": "ACCEPT",
        "RequestClientID": client_id,
        "OKREQUESTID": "OkResponse(response=OkResponse.Response(success=true, status=SUCCESS, errors=null, "
        f"validationClientRequestId={client_id}, resultSize=1, results=null), "
        "status=null, total=0, offset=null, size=0, data=null)",
    }


def test_the_example_of_a_rejection_comes_from_its_inputs(office, simulator, monkeypatch):
    comment = "REJECTED:[individual.preferredLanguageEID: DICO.DATABASE-STRING-maxChars ]"
    times = "2021-11-01T16:17:57", "2021-11-01T16:20:07", "2021-12-01T19:46:37.191"
    payload = {
        "responseComment": comment,
        "responseDate": "2021-11-01T12:24:37-04:00",
        "lastUpdateDate": "2021-11-01T16:25:02Z",
    }
    info = played(
        office, simulator, monkeypatch, "HCP", "1OXGCKbX", "3FHKwRZD", times, "VAS_INCOHERENT_REQUEST", **payload
    )
    assert info == in_both_examples("3FHKwRZD") | {
        "DCR_Type": "HCP",
        "IND_ID": "entities/1OXGCKbX",
        "RequestDate": "2021-11-01T16:17:57",
        "OKSENTDATE": "2021-11-01T16:20:07",
        "STATUS": "Reject",
        "stage": "Reject",
        "OK_OvUri_Status": "Rejected",
        "OK-Trace-status": "VAS_INCOHERENT_REQUEST",
        "OK-Trace-Run-Dt": "2021-12-01T19:46:37.191",
        "OK-Response-Comment": comment,
        "OK-Client-Request-Dt": "2021-11-01T16:17:57Z",
        "OK-Response-Dt": "2021-11-01T16:24:37Z",
        "OK-Last-Update-Dt": "2021-11-01T16:25:02Z",
        "OK-Address-EidValidated": "",
        "OK-Workplace-EidValidated": "",
    }


def test_the_example_of_an_approval_comes_from_its_inputs(office, simulator, monkeypatch):
    times = "2021-11-01T16:22:12", "2021-11-01T16:23:16", "2021-11-15T21:02:54.621"
    payload = {
        "responseDate": "2021-11-12T09:27:23Z",
        "lastUpdateDate": "2021-11-12T09:30:23Z",
        "addressEidValidated": "WCA00000005630",
        "workplaceEidValidated": "WCAH00172153",
    }
    info = played(office, simulator, monkeypatch, "HCO", "163AzuGo", "3wrHNcse", times, "VAS_FOUND", **payload)
    assert info == in_both_examples("3wrHNcse") | {
        "DCR_Type": "HCO",
        "WKP_ID": "entities/163AzuGo",
        "RequestDate": "2021-11-01T16:22:12",
        "OKSENTDATE": "2021-11-01T16:23:16",
        "STATUS": "VAS_FOUND",
        "stage": "Success",
        "OK_OvUri_Status": "Accepted",
        "OvUri": "",
        "OK-Trace-status": "VAS_FOUND",
        "OK-Trace-Run-Dt": "2021-11-15T21:02:54.621",
        "OK-Response-Comment": "",
        "OK-Client-Request-Dt": "2021-11-01T16:22:12Z",
        "OK-Response-Dt": "2021-11-12T09:27:23Z",
        "OK-Last-Update-Dt": "2021-11-12T09:30:23Z",
        "OK-Address-EidValidated": "WCA00000005630",
        "OK-Workplace-EidValidated": "WCAH00172153",
    }


def test_the_validation_record_has_the_eight_columns(office):
    pk = office.ask()
    assert office.shown(pk)["validation"]["STATUS"] == "SUBMITTED"
    fields = {"responseComment": "Fine.", "individualEidValidated": "WCAM1", "score": Decimal("0.10000000000000000001")}
    with at("2027-03-01T10:00:00"):
        office.answer(pk, "VAS_FOUND", event_id="e1", responseDate="2027-02-28T09:00:00", **fields)

    row = office.shown(pk)
    said = {"clientRequestId": row["request_client_id"], "requestStatus": "VAS_FOUND"}
    assert row["validation"] == {
        "STATUS": "APPROVED",
        "RESPONSE_SOURCE_EVENT_ID": "e1",
        "RESPONSE_DT": datetime(2027, 2, 28, 9, tzinfo=UTC),
        "RESPONSE_PAYLOAD": said | {"responseDate": "2027-02-28T09:00:00", **fields},
        "RESPONSE_IDS": {"individualEidValidated": "WCAM1"},
        "RESPONSE_STATUS": "VAS_FOUND",
        "RESPONSE_COMMENTS": "Fine.",
        "SYS_UPDT_DT": datetime(2027, 3, 1, 10, tzinfo=UTC),
    }


@pytest.mark.parametrize("date", ["yesterday", 17, None, "0001-01-01T00:00:00+02:00", {}])
def test_a_date_that_cannot_be_read_gives_way_to_the_time_of_arrival(office, date):
    pk = office.ask()
    with at("2027-03-01T10:00:00"):
        assert office.answer(pk, "VAS_NOT_FOUND", responseDate=date) == "rejected"
    assert office.shown(pk)["externalInfo"]["OK-Response-Dt"] == "2027-03-01T10:00:00Z"


def everything(office, pk):
    return office.shown(pk), Item.objects.get(pk=pk).revision, HubRevision.objects.count()


def test_a_repeated_event_changes_nothing_whatever_the_order_of_its_fields(office):
    pk = office.ask()
    sent = event(office.shown(pk)["request_client_id"], "VAS_FOUND")
    first, twin = office.post(sent, sent)
    before = everything(office, pk)
    (again,) = office.post(sent | {"eventPayload": dict(reversed(sent["eventPayload"].items()))})

    assert [first, twin, again] == [(first.id, False), (first.id, True), (first.id, True)]
    assert (everything(office, pk), exceptions()) == (before, [])


def test_an_agreeing_or_outdated_answer_changes_nothing_and_troubles_nobody(office):
    pk = office.ask()
    assert office.answer(pk, "VAS_AT_RESEARCH", lastUpdateDate="2027-01-02T00:00:00Z") == "noted"
    assert office.answer(pk, "VAS_RECEIVED", lastUpdateDate="2027-01-01T00:00:00Z") == "superfluous"
    assert office.shown(pk)["validation"]["RESPONSE_STATUS"] == "VAS_AT_RESEARCH"
    assert office.answer(pk, "VAS_FOUND", lastUpdateDate="2020-01-01T00:00:00Z") == "approved"
    before = everything(office, pk)

    assert [office.answer(pk, status) for status in ("VAS_FOUND", "VAS_AT_RESEARCH")] == ["superfluous"] * 2
    assert (everything(office, pk), exceptions()) == (before, [])


@pytest.mark.parametrize(
    ("first", "second"), [("VAS_FOUND", "VAS_NOT_FOUND"), ("VAS_NOT_FOUND", "VAS_FOUND"), ("VAS_FOUND", "VAS_FOUND")]
)
def test_a_contradiction_changes_nothing_and_raises_an_item_of_its_own(office, first, second):
    pk = office.ask()
    office.answer(pk, first, individualEidValidated="WCAM1")
    before = everything(office, pk)

    assert office.answer(pk, second, individualEidValidated="WCAM2") == "contradicts"
    (item,) = exceptions()
    assert (everything(office, pk), item.is_open, item.current_payload["request"]) == (before, True, pk)


def test_the_first_of_two_answers_in_one_list_decides(office):
    client_id = office.shown(pk := office.ask())["request_client_id"]
    office.post(event(client_id, "VAS_FOUND"), event(client_id, "VAS_NOT_FOUND"))
    assert (office.state(pk)[0], len(exceptions())) == ("APPROVED", 1)


def test_another_payload_under_a_used_id_is_kept_and_reported_but_decides_nothing(office):
    pk = office.ask()
    office.answer(pk, "VAS_IN_PROGRESS", event_id="e1")
    assert office.answer(pk, "VAS_FOUND", event_id="e1") == "id_reused"
    assert (office.state(pk)[0], [item.alertkey for item in exceptions()]) == ("PENDING", ["id_reused"])


def test_no_event_decides_what_was_routed_to_stewards(office):
    Route.objects.create(country="CA")
    assert office.answer(pk := office.ask(), "VAS_FOUND") == "not_asked"
    assert (office.state(pk), len(exceptions())) == (("PENDING", "review"), 1)


def test_an_early_event_raises_an_item_and_waits_for_its_request(office, doctor):
    hub, sent = BuiltinHub(), event("EARLY123", "VAS_FOUND")
    office.post(sent)
    office.post(sent)
    (item,) = exceptions()
    assert (item.sym, item.issue_count, Event.objects.get().outcome) == ("EARLY123", 1, "unmatched")

    uri = approval(hub, doctor, ("LastName", "Silva", "Roy")).request
    theirs = {
        "RequestClientID": "EARLY123",
        "OKSENTDATE": "2027-01-01T10:00:00",
        "User": "API",
        "Rank": Decimal("1.10"),
    }
    hub.merge_external_info({uri: theirs})
    pk = register(office.steward, uri).pk

    assert (office.state(pk)[0], profile(doctor).value("LastName")) == ("APPROVED", "Roy")
    assert not exceptions()[0].is_open
    assert theirs.items() <= hub.change_request(uri).external_info.items() == office.shown(pk)["externalInfo"].items()


def test_keys_that_others_put_in_the_hub_meanwhile_are_left_as_they_are(office):
    uri = office.shown(pk := office.ask())["change_request"]
    BuiltinHub().merge_external_info({uri: {"Ticket": "T-1", "User": "CRM"}})
    office.answer(pk, "VAS_FOUND")
    assert {"Ticket": "T-1", "User": "CRM", "stage": "Success"}.items() <= (
        BuiltinHub().change_request(uri).external_info.items()
    )


def test_an_event_that_was_stored_before_a_crash_is_traced_by_the_worker(office, monkeypatch):
    pk = office.ask()
    monkeypatch.setattr(events, "trace_now", lambda: None)
    assert office.answer(pk, "VAS_FOUND") == "stored"
    office.work()
    assert office.state(pk)[0] == "APPROVED"


def test_a_stream_of_events_is_left_to_the_worker(office):
    pk = office.ask()
    with clock.unsafe_fixed_at(clock.now()):
        office.post(*(event("X", "VAS_FOUND") for _ in range(events.STREAM_EVENTS)))
        assert office.answer(pk, "VAS_FOUND") == "stored"
    office.work()
    assert office.state(pk)[0] == "APPROVED"


def test_two_profiles_with_one_id_are_reported_but_a_shared_workplace_is_not(office):
    for type in ("HCP", "HCO"):
        office.answer(office.ask(type=type), "VAS_FOUND", workplaceEidValidated="WCAH1")
    assert exceptions() == []
    office.answer(pk := office.ask(type="HCO"), "VAS_FOUND", workplaceEidValidated="WCAH1")
    (item,) = exceptions()
    assert (item.sym, len(item.current_payload["profiles"]), office.state(pk)[0]) == ("WCAH1", 2, "APPROVED")
