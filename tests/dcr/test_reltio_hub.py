from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from dcr.failure import Failure
from dcr.hubs import connect
from dcr.hubs.protocol import Applied, Change, Clash, Conflicted, HubSettings, Proposal, Refused, VendorId
from dcr.hubs.reltio import session
from tests.support.dcr_hub import approval
from tests.support.dcr_reltio import CLIENT, SECRET, Tenant, error
from tracker.common import clock

ID = VendorId("individual", "WCAM001")
NEW = ("FirstName", "", "Ana"), ("LastName", "", "Roy"), ("Email", "", "a@example.com"), ("Address.City", "", "Hull")


@pytest.fixture
def tenant(monkeypatch):
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_RELTIO", SECRET)
    monkeypatch.setattr(session, "_tokens", {})
    with Tenant() as tenant:
        yield tenant


@pytest.fixture
def hub(tenant):
    urls = f"{tenant.url}/reltio/api/tenant", f"{tenant.url}/oauth/token"
    return connect(HubSettings("reltio", *urls, CLIENT, "RELTIO", {"OneKey": "OK", "CRM": "CRM"}))


def profile(hub, uri):
    return hub.profiles([uri])[uri]


def posts(tenant, ending):
    return [call for call in tenant.calls if call.method == "POST" and call.path.endswith(ending)]


def entered_in_reltio(tenant, entity, *items):
    tenant.requests["changeRequests/UI1"] = {"state": "AWAITING_REVIEW", "createdBy": "UI", "changes": {entity: items}}
    return "changeRequests/UI1"


def test_a_token_is_kept_until_it_expires_or_is_revoked(tenant, hub):
    uri = tenant.add(LastName="Roy")
    profile(hub, uri)
    profile(hub, uri)
    assert len(posts(tenant, "/token")) == 1
    tenant.tokens.clear()
    assert profile(hub, uri).label == "Roy"
    with clock.unsafe_fixed_at(clock.now() + timedelta(hours=1)):
        profile(hub, uri)
    assert len(posts(tenant, "/token")) == 3


def test_a_wrong_secret_is_no_fault_of_the_request_and_is_not_repeated_back(tenant, hub, monkeypatch):
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_RELTIO", "mistyped")
    with pytest.raises(Failure, match="sign-in answered 400") as raised:
        hub.profiles(["entities/a"])
    assert raised.value.retry
    assert "mistyped" not in raised.value.detail


@pytest.mark.parametrize(
    ("mishap", "words", "retry", "after"),
    [
        ((429, b"", {"Retry-After": "7"}), "429", True, timedelta(seconds=7)),
        (error(503, "Busy"), "Busy", True, None),
        (error(400, "Bad filter", 309), r"Bad filter.*309", False, None),
        ((200, [{"attributes": 1}]), "expected shape", True, None),
        ((200, [{"successful": False, "errors": {"errorMessage": "No such source"}}]), "No such source", False, None),
    ],
)
def test_an_error_says_whether_and_when_to_retry(tenant, hub, mishap, words, retry, after):
    tenant.mishaps["_search"] = mishap
    with pytest.raises(Failure, match=words) as raised:
        hub.search("roy", limit=5)
    assert (raised.value.retry, raised.value.after) == (retry, after)


def test_a_profile_has_its_operational_value_first_and_each_source(tenant, hub):
    uri = tenant.add("OK", LastName="Roy", Address={"City": [{"value": "Hull"}], "Country": [{"value": "ca"}]})
    tenant.set(uri, "LastName", "King")
    tenant.merged["entities/loser"] = uri
    found = hub.profiles([uri, "entities/loser", "entities/absent", "entities/../x", tenant.add(type="Location")])
    assert found == {uri: found[uri], "entities/loser": found[uri]}
    assert found[uri].attributes["LastName"] == [("King", "ERP"), ("Roy", "OneKey")]
    assert (found[uri].value("Address.City"), found[uri].country, bool(found[uri].ov_uri())) == ("Hull", "CA", True)


def test_search_pages_by_offset_and_stops_at_reltios_depth(tenant, hub):
    uris = [tenant.add(LastName="Roy", Country="CA") for _ in range(3)]
    tenant.add(LastName="Roy", Country="FR")
    tenant.add(type="HCO", Name="Roy Clinic", Country="CA")
    first = hub.search("ro')", type="HCP", country="CA", limit=2)
    second = hub.search("ro", type="HCP", country="CA", limit=2, cursor=first.cursor)
    assert ([each.uri for each in first.profiles + second.profiles], second.cursor) == (uris, None)
    assert hub.search("", limit=50, cursor=9_990) == hub.search("", limit=50, cursor=10_000) == ([], None)


def test_an_update_goes_through_the_change_request_with_each_attributes_source(tenant, hub):
    uri = tenant.add("CRM", LastName="Roy", Email="a@example.com", Fax="1", Address={"City": [{"value": "Hull"}]})
    changes = [("LastName", "Roy", "King"), ("email", "a@example.com", "b@example.com"), ("Fax", "1", "")]
    changes += [("Address.Zip", "", "J8X"), ("Phone.Number", "", "555"), ("Phone.Type", "", "Work")]
    asked = approval(hub, uri, *changes, covered=["LastName"], vendor_ids=[ID, VendorId("workplace", "WCAH001")])
    assert hub.apply([asked]) == hub.apply([asked]) == [Applied(uri)]
    assert profile(hub, uri).attributes == {
        "LastName": [("King", "OneKey"), ("Roy", "CRM")],
        "Email": [("b@example.com", "CRM")],
        "Address.City": [("Hull", "CRM")],
        "Address.Zip": [("J8X", "CRM")],
        "Phone.Number": [("555", "CRM")],
        "Phone.Type": [("Work", "CRM")],
    }
    assert profile(hub, uri).vendor_ids == [ID]
    assert [call.query for call in posts(tenant, "_update")] == [{"changeRequestId": asked.request.split("/")[1]}]
    assert len(posts(tenant, "_apply")) == 1


@pytest.mark.parametrize("lost", ["entities", "_apply", "_update"])
def test_a_new_profile_is_made_once_whichever_answer_is_lost(tenant, hub, lost):
    asked = approval(hub, "", *NEW, covered=["FirstName", "LastName"], vendor_ids=[ID])
    tenant.mishaps[lost] = "lose"
    with pytest.raises(Failure):
        hub.apply([asked])
    outcomes = hub.apply([asked])
    (uri,) = tenant.entities
    assert outcomes == [Applied(uri)]
    made = profile(hub, uri)
    assert (made.attributes["LastName"], made.attributes["Email"]) == ([("Roy", "OneKey")], [("a@example.com", "CRM")])
    assert (made.value("Address.City"), made.country, hub.holders([ID])) == ("Hull", "CA", {ID: [uri]})


def test_an_update_whose_answer_is_lost_is_not_staged_twice(tenant, hub):
    uri = tenant.add(LastName="Roy", Fax="1")
    asked = approval(hub, uri, ("LastName", "Roy", "King"), ("City", "", "Hull"), ("Fax", "1", ""))
    tenant.mishaps["_update"] = "lose"
    with pytest.raises(Failure):
        hub.apply([asked])
    assert hub.apply([asked]) == [Applied(uri)]
    assert profile(hub, uri).attributes == {"LastName": [("King", "CRM")], "City": [("Hull", "CRM")]}


@pytest.mark.parametrize("at_the_last_moment", [False, True])
def test_a_conflict_stands_until_a_steward_overrules_it(tenant, hub, at_the_last_moment):
    uri = tenant.add(LastName="Roy")
    asked = approval(hub, uri, ("LastName", "Roy", "King"))
    if at_the_last_moment:
        tenant.mishaps["_apply"] = lambda: tenant.set(uri, "LastName", "Gill")
    else:
        tenant.set(uri, "LastName", "Gill")
    assert hub.apply([asked]) == [Conflicted([Clash("LastName", "Roy", "Gill", "King")])]
    assert profile(hub, uri).value("LastName") == "Gill"
    seen = replace(asked.proposal, changes=[Change("LastName", "Gill", "King")])
    assert hub.apply([replace(asked, proposal=seen, overruled=True)]) == [Applied(uri)]
    assert profile(hub, uri).value("LastName") == "King"


def test_an_id_that_another_profile_holds_is_refused_rather_than_merged(tenant, hub):
    holder = tenant.add(LastName="Roy")
    for _ in range(2):
        hub.apply([approval(hub, holder, ("LastName", "Roy", "Roy"), vendor_ids=[ID])])
    assert len(posts(tenant, "crosswalks")) == 1
    (outcome,) = hub.apply([approval(hub, "", *NEW, vendor_ids=[ID])])
    assert holder in outcome.reason
    assert list(tenant.entities) == [holder]


def test_a_source_with_no_vendors_id_gives_no_ov_uri(tenant, hub):
    (applied,) = hub.apply([approval(hub, "", *NEW, covered=["LastName"])])
    assert profile(hub, applied.entity).ov_uri() == ""


def test_a_request_is_either_applied_or_rejected(tenant, hub):
    taken, dropped = (approval(hub, "", *NEW) for _ in range(2))
    hub.apply([taken])
    assert hub.reject([taken.request, dropped.request]).keys() == {taken.request}
    assert hub.reject([dropped.request]) == {}
    unknown, gone = replace(taken, request="changeRequests/x"), approval(hub, "entities/x", ("A", "", "b"))
    assert [type(each) for each in hub.apply([dropped, unknown, gone])] == [Refused] * 3


def test_a_request_entered_in_reltio_is_read_and_its_external_info_kept(tenant, hub):
    entity = tenant.add(LastName="Roy", Country="CA")
    item = {"type": "UPDATE_ATTRIBUTE", "attributePath": "Address/a1/City/c1"}
    uri = entered_in_reltio(tenant, entity, item | {"oldValue": {"value": "Hull"}, "newValue": {"value": "Alma"}})
    tenant.requests[uri]["externalInfo"] = {"User": "UI", "Score": Decimal("0.10000000000000000001")}
    for _ in range(2):
        hub.merge_external_info({uri: {"stage": "Success"}})
    found = hub.change_request(uri)
    assert found.proposal == Proposal("HCP", "CA", entity, [Change("Address.City", "Hull", "Alma")])
    assert (found.state, found.created_by, len(posts(tenant, "_externalInfo"))) == ("open", "UI", 1)
    assert found.external_info == {"User": "UI", "Score": Decimal("0.10000000000000000001"), "stage": "Success"}
    assert hub.change_request("changeRequests/absent") is hub.change_request("../configuration") is None


def test_what_a_steward_has_not_seen_is_never_applied(tenant, hub):
    entity = tenant.add(LastName="Roy")
    asked = approval(hub, entity, ("LastName", "Roy", "King"))
    other = {"type": "INSERT_ATTRIBUTE", "attributePath": "City/c1", "newValue": {"value": "Hull"}}
    for items in ([other], [{"type": "UPDATE_TAGS"}], [other, other | {"newValue": {"value": "Alma"}}]):
        (outcome,) = hub.apply([replace(asked, request=entered_in_reltio(tenant, entity, *items))])
        assert isinstance(outcome, Refused)
    assert posts(tenant, "_apply") == []


def test_a_source_that_the_tenant_has_not_been_given_goes_under_the_default(tenant, hub):
    (applied,) = hub.apply([approval(hub, "", *NEW, source="steward")])
    assert profile(hub, applied.entity).attributes["Email"] == [("a@example.com", "Reltio")]
