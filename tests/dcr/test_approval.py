"""What an approval does to the profile, and what it waits for."""

import pytest

from dcr.hubs.builtin import BuiltinHub
from dcr.models import HubProfile
from tests.support.dcr_hub import change_profile, import_id
from tests.support.dcr_requests import event, exceptions, profile


def test_covered_attributes_become_onekeys_and_others_are_appended_under_the_requesters(office, doctor):
    pk = office.ask(doctor, source="Field force", specialty="Cardiology", Segment="A", FirstName="")
    office.answer(pk, "VAS_FOUND", individualEidValidated="WCAM1")

    after = profile(doctor)
    assert after.attributes["Specialty"][0] == ("Cardiology", "OneKey")
    assert after.attributes["Segment"] == [("A", "Field force"), ("B", "CRM")]
    assert (after.value("FirstName"), after.ov_uri()) == ("", f"{doctor}/crosswalks/WCAM1")


def test_a_request_that_names_no_profile_creates_one(office):
    office.configure(covers="Beds")
    pk = office.ask(type="HCO", Name="St Mary", Beds="120")
    assert (office.shown(pk)["entity"], HubProfile.objects.count()) == (None, 0)
    office.answer(pk, "VAS_FOUND")

    row = office.shown(pk)
    assert profile(row["entity"]).attributes == {"Name": [("St Mary", "steward")], "Beds": [("120", "OneKey")]}
    assert (row["externalInfo"]["WKP_ID"], row["externalInfo"]["DCR_InsertUpdate"]) == (row["entity"], "I")


def test_a_profile_that_has_changed_since_entry_is_overwritten_only_with_what_two_stewards_saw(office, doctor):
    pk = office.ask(doctor, LastName="Roy", Segment="A")
    change_profile(doctor, LastName="Costa")
    office.answer(pk, "VAS_FOUND")

    assert (office.state(pk), profile(doctor).value("Segment")) == (("PENDING", "conflict"), "B")
    clash = {"attribute": "LastName", "at_entry": "Silva", "now": "Costa", "requested": "Roy"}
    assert office.shown(pk)["conflicts"] == [clash]
    assert office.answer(pk, "VAS_NOT_FOUND") == "contradicts"

    change_profile(doctor, LastName="Dias")
    office.by_hand(pk, "approval")
    assert [each["now"] for each in office.shown(pk)["conflicts"]] == [profile(doctor).value("LastName")] == ["Dias"]

    office.by_hand(pk, "approval")
    assert (office.state(pk)[0], profile(doctor).attributes["LastName"][0]) == ("APPROVED", ("Roy", "OneKey"))
    assert office.shown(pk)["changes"][0]["old"] == "Silva"


def test_a_change_to_another_attribute_is_no_conflict(office, doctor):
    pk = office.ask(doctor, LastName="Roy")
    change_profile(doctor, Segment="C")
    office.answer(pk, "VAS_FOUND")
    assert (office.state(pk)[0], profile(doctor).value("Segment")) == ("APPROVED", "C")


def test_of_two_requests_on_one_attribute_that_are_approved_together_the_second_conflicts(office, doctor):
    ids = [office.ask(doctor, LastName=name) for name in ("Roy", "Costa")]
    office.post(*(event(office.shown(pk)["request_client_id"], "VAS_FOUND") for pk in ids))
    assert [office.state(pk)[1] for pk in ids] == ["approved", "conflict"]


def test_a_request_that_the_hub_will_not_take_is_stuck_and_not_approved(office):
    pk = office.ask()
    BuiltinHub().reject([office.shown(pk)["change_request"]])
    office.answer(pk, "VAS_FOUND")
    assert office.state(pk) == ("PENDING", "stuck")
    assert "rejected in the hub" in office.shown(pk)["problem"]
    assert "stage" not in office.shown(pk)["externalInfo"]


@pytest.fixture
def waiting(office, doctor):
    office.configure(wait_for_ok_ov_before_accept=True)
    pk = office.ask(doctor, LastName="Roy")
    office.answer(pk, "VAS_FOUND", workplaceEidValidated="WCAH1")
    office.work(hours=1)
    assert (office.state(pk), profile(doctor).value("LastName")) == (("PENDING", "waiting"), "Silva")
    return pk


def test_a_waiting_request_says_what_for_and_notices_an_import_by_itself(office, doctor, waiting):
    assert f"{doctor}: its individual id" in office.shown(waiting)["waiting_for"]
    import_id(doctor, "WCAM7")
    office.work(hours=1, seconds=31)

    row = office.shown(waiting)
    assert (row["status"], row["waiting_for"]) == ("APPROVED", None)
    assert row["externalInfo"]["OvUri"] == f"{doctor}/crosswalks/WCAM7"


def test_a_later_event_with_the_id_ends_the_wait_and_a_rejection_does_not(office, doctor, waiting):
    assert office.answer(waiting, "VAS_FOUND") == "superfluous"
    assert office.answer(waiting, "VAS_NOT_FOUND") == "contradicts"
    assert (office.state(waiting)[1], len(exceptions())) == ("waiting", 1)
    office.answer(waiting, "VAS_FOUND", individualEidValidated="WCAM7")
    assert office.shown(waiting)["externalInfo"]["OvUri"] == profile(doctor).ov_uri("WCAM7") != ""


def test_turning_the_setting_off_ends_the_wait(office, waiting):
    office.configure(wait_for_ok_ov_before_accept=False)
    office.work()
    assert office.state(waiting)[0] == "APPROVED"


def test_two_stewards_can_end_the_wait(office, waiting):
    office.by_hand(waiting, "approval")
    assert office.state(waiting)[0] == "APPROVED"


def test_an_id_that_comes_while_withdrawal_is_proposed_waits_for_the_stewards(office, doctor, waiting):
    office.move("steward", waiting, "Propose withdrawal")
    import_id(doctor, "WCAM7")
    office.work(hours=2)
    assert office.state(waiting)[1] == "withdrawal_proposed"
    office.move("checker", waiting, "Drop proposal")
    assert office.state(waiting)[0] == "APPROVED"


def test_there_is_no_wait_where_the_profile_or_the_event_has_the_id(office):
    office.configure(wait_for_ok_ov_before_accept=True)
    office.answer(pk := office.ask(type="HCO"), "VAS_FOUND", individualEidValidated="WCAM1")
    assert (office.state(pk)[1], HubProfile.objects.count()) == ("waiting", 0)
    office.answer(pk, "VAS_FOUND", workplaceEidValidated="WCAH1")

    office.answer(second := office.ask(office.shown(pk)["entity"], type="HCO", Name="New"), "VAS_FOUND")
    assert office.state(pk)[0] == office.state(second)[0] == "APPROVED"
