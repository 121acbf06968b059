from dataclasses import replace
from decimal import Decimal

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from dcr.hubs import connect
from dcr.hubs.protocol import Applied, Change, Clash, Conflicted, HubSettings, Refused, VendorId
from dcr.models import HubProfile, HubRevision
from tests.support import racing
from tests.support.dcr_hub import approval, change_profile, import_id, make_profile

pytestmark = pytest.mark.django_db
hub = connect(HubSettings())
ID = VendorId("individual", "WCAM001")


def profile(uri):
    return hub.profiles([uri])[uri]


def test_a_request_that_names_no_profile_makes_one_however_often_it_is_applied():
    asked = approval(hub, "", ("FirstName", "", "Ana"), ("LastName", "", "Roy"), vendor_ids=[ID])
    first, second = hub.apply([asked, asked])
    assert [first] == [second] == hub.apply([asked])
    assert (HubProfile.objects.count(), HubRevision.objects.count()) == (1, 1)
    assert (profile(first.entity).label, profile(first.entity).vendor_ids) == ("Ana Roy", [ID])
    assert hub.change_request(asked.request).state == "applied"


def test_covered_attributes_come_from_onekey_and_the_others_are_appended_under_the_requester():
    uri = make_profile(LastName="Roy", Email="a@example.com", source="ERP")
    changes = ("LastName", "Roy", "King"), ("Email", "a@example.com", "b@example.com")
    assert hub.apply([approval(hub, uri, *changes, covered=["last name"])]) == [Applied(uri)]
    assert profile(uri).attributes["LastName"][0] == ("King", "OneKey")
    assert profile(uri).attributes["Email"] == [("b@example.com", "CRM"), ("a@example.com", "ERP")]


def test_an_empty_value_removes_the_attribute_and_another_spelling_is_the_same_attribute():
    uri = make_profile(FirstName="Ana", Fax="1")
    hub.apply([approval(hub, uri, ("first_name", "Ana", "Anna"), ("Fax", "1", ""))])
    assert profile(uri).attributes == {"FirstName": [("Anna", "CRM")]}


def test_a_conflict_changes_nothing_until_a_steward_has_seen_it():
    uri = make_profile(LastName="Roy", City="Laval")
    asked = approval(hub, uri, ("City", "Laval", "Hull"), ("LastName", "Roy", "King"), vendor_ids=[ID])
    change_profile(uri, LastName="Gill")
    before = profile(uri)
    assert hub.apply([asked]) == [Conflicted([Clash("LastName", "Roy", "Gill", "King")])]
    assert profile(uri) == before

    seen = replace(asked.proposal, changes=[Change("LastName", "Gill", "King")])
    assert hub.apply([replace(asked, proposal=seen, overruled=True)]) == [Applied(uri)]
    assert profile(uri).value("LastName") == "King"


def test_a_change_elsewhere_or_to_the_requested_value_is_no_conflict():
    uri = make_profile(LastName="Roy", City="Laval")
    asked = approval(hub, uri, ("LastName", "Roy", "King"))
    change_profile(uri, LastName="King", City="Hull")
    assert hub.apply([asked]) == [Applied(uri)]


def test_the_second_of_two_rivals_in_one_batch_conflicts():
    uri = make_profile(City="Laval")
    outcomes = hub.apply([approval(hub, uri, ("City", "Laval", city)) for city in ("Hull", "Alma")])
    assert outcomes == [Applied(uri), Conflicted([Clash("City", "Laval", "Hull", "Alma")])]


def test_a_request_is_either_applied_or_rejected():
    taken, dropped = (approval(hub, "", ("Name", "", "Clinic")) for _ in range(2))
    hub.apply([taken])
    assert hub.reject([taken.request, dropped.request]).keys() == {taken.request}
    assert hub.reject([dropped.request]) == {}
    unknown, gone = replace(taken, request="changeRequests/x"), approval(hub, "entities/x", ("A", "", "b"))
    assert [type(each) for each in hub.apply([dropped, unknown, gone])] == [Refused] * 3


def test_external_info_is_merged_and_its_numbers_stay_exact():
    uri, number = approval(hub, "", ("Name", "", "Clinic")).request, Decimal("0.12345678901234567890123")
    hub.merge_external_info({uri: {"User": "UI", "stage": "New", "Score": number}})
    hub.merge_external_info({uri: {"stage": "Success"}, "changeRequests/absent": {"a": "b"}})
    assert hub.change_request(uri).external_info == {"User": "UI", "stage": "Success", "Score": number}
    assert hub.change_request("changeRequests/absent") is None


def test_the_ov_uri_exists_once_the_profile_holds_the_id_for_its_type():
    uri = make_profile(LastName="Roy", vendor_ids=[VendorId("workplace", "WCAH001")])
    assert profile(uri).ov_uri() == ""
    for _ in range(2):
        import_id(uri, ID.value)
    assert profile(uri).ov_uri() == profile(uri).ov_uri("WCAM001") == f"{uri}/crosswalks/WCAM001"
    assert profile(uri).ov_uri("WCAM002") == ""
    assert hub.holders([ID, VendorId("workplace", "WCAM001")]) == {ID: [uri]}
    assert HubRevision.objects.filter(cause="import").count() == 1


def test_search_ignores_case_and_accents_and_pages_newest_first():
    first, second = (make_profile(FirstName=name, LastName="Côté") for name in ("Ana", "Luc"))
    clinic = make_profile(type="HCO", country="FR", Name="Clinique Cote", vendor_ids=[VendorId("workplace", "WFRH01")])

    def found(text, **more):
        return [each.uri for each in hub.search(text, limit=10, **more).profiles]

    assert found("COTÉ") == found("") == [clinic, second, first]
    assert found("ana cot") == found(first) == [first]
    assert found("wfrh01") == found("cote", type="HCO") == found("", country="FR") == [clinic]
    assert found("'&!") == []
    page = hub.search("cote", limit=2)
    assert found("cote", cursor=page.cursor) == [first]
    change_profile(first, FirstName="Eva")
    assert found("eva") == [first]


def test_fifty_approvals_take_as_many_queries_as_one():
    def queries(count):
        asked = [approval(hub, make_profile(City="Laval"), ("City", "Laval", "Hull")) for _ in range(count)]
        with CaptureQueriesContext(connection) as made:
            hub.apply(asked)
        return len(made)

    assert queries(1) == queries(50)


def test_history_cannot_be_rewritten():
    make_profile(City="Laval")
    with pytest.raises(IntegrityError), transaction.atomic():
        HubRevision.objects.update(actor="nobody")


@pytest.mark.django_db(transaction=True)
def test_racing_workers_apply_a_request_once_and_its_rival_sees_the_conflict():
    uri = make_profile(City="Laval")
    one, rival = (approval(hub, uri, ("City", "Laval", city)) for city in ("Hull", "Alma"))
    again, late = racing.behind(lambda: hub.apply([one]), lambda: hub.apply([one]), lambda: hub.apply([rival]))
    assert (again, late) == ([Applied(uri)], [Conflicted([Clash("City", "Laval", "Hull", "Alma")])])
    assert HubRevision.objects.filter(request=one.request).count() == 1


def test_the_country_can_be_changed_like_an_attribute_and_covering_reaches_inside_one():
    uri = make_profile(LastName="Roy")
    asked = approval(hub, uri, ("Country", "CA", "fr"), ("Address.City", "", "Nice"), covered=["Address"])
    assert hub.apply([asked]) == [Applied(uri)]
    assert (profile(uri).country, profile(uri).value("Country")) == ("FR", "FR")
    assert profile(uri).attributes["Address.City"] == [("Nice", "OneKey")]
