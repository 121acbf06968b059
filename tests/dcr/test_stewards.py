"""Routing, four eyes, withdrawal and resubmission."""

import pytest

from dcr.actions.raising import register, resubmit
from dcr.asking import Wish
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Chore, HubProfile, Route
from tests.support.cast import SYSTEM
from tests.support.dcr_hub import approval, change_profile
from tests.support.dcr_requests import exceptions, profile
from tracker.actions.links import add_links
from tracker.actions.progress import progress_links
from tracker.actions.transitions import make_transition
from tracker.common.errors import Conflict, Forbidden, Invalid


def refused(code, action, *args, **options):
    with pytest.raises((Conflict, Forbidden, Invalid)) as caught:
        action(*args, **options)
    return caught.value.code == code


def test_the_most_specific_rule_routes_a_request(office):
    rules = [("any", "HCO", "stewards"), ("FR", "any", "vendor"), ("CA", "any", "stewards"), ("CA", "HCO", "vendor")]
    Route.objects.bulk_create(Route(country=country, type=type, to=to) for country, type, to in rules)
    routes = {
        (country, type): office.state(office.ask(country=country, type=type))[1]
        for country in ("CA", "FR", "DE")
        for type in ("HCP", "HCO")
    }
    assert [key for key, stage in routes.items() if stage == "review"] == [("CA", "HCP"), ("DE", "HCO")]
    assert set(routes.values()) == {"review", "submitted"}


def test_stewards_decide_under_four_eyes_and_nothing_reaches_the_vendor(office, simulator, doctor):
    Route.objects.create()
    approved, rejected = office.ask(doctor, LastName="Roy"), office.ask(doctor, Segment="A")
    office.work()
    for pk, transition in ((approved, "Approve"), (rejected, "Reject")):
        assert refused("four_eyes", office.move, "steward", pk, transition)
        assert refused("four_eyes", make_transition, SYSTEM, pk, transition, comment="By a hook.")
        assert refused("forbidden", office.move, "reader", pk, transition)
        office.move("checker", pk, transition)

    assert [office.state(pk)[0] for pk in (approved, rejected)] == ["APPROVED", "REJECTED"]
    assert (profile(doctor).attributes["LastName"][0], profile(doctor).value("Segment")) == (("Roy", "steward"), "B")
    row = office.shown(approved)
    assert (row["decided_by"], row["externalInfo"]["STATUS"], simulator.cases) == ("checker", "Approve", {})
    assert "OKSENTDATE" not in row["externalInfo"]


@pytest.mark.parametrize(
    ("what", "state", "in_hub"),
    [
        ("approval", ("APPROVED", "approved"), "applied"),
        ("rejection", ("REJECTED", "rejected"), "rejected"),
        ("withdrawal", ("REJECTED", "withdrawn"), "rejected"),
    ],
)
def test_by_hand_takes_a_proposal_and_a_steward_who_neither_asked_nor_proposed(office, what, state, in_hub):
    pk = office.ask()
    assert refused("wrong_queue", office.move, "checker", pk, f"Confirm {what}")
    assert refused("four_eyes", make_transition, SYSTEM, pk, f"Propose {what}", comment="By a hook.")
    office.move("checker", pk, f"Propose {what}")
    office.answer(pk, "VAS_IN_PROGRESS")
    for who in ("steward", "checker"):
        assert refused("four_eyes", office.move, who, pk, f"Confirm {what}")
    assert office.state(pk) == ("PENDING", f"{what}_proposed")

    office.move("third", pk, f"Confirm {what}")
    assert (office.state(pk), Chore.objects.count()) == (state, 0)
    assert BuiltinHub().change_request(office.shown(pk)["change_request"]).state == in_hub
    assert refused("reopen_disabled", office.move, "steward", pk, "Reopen")


def test_a_dropped_proposal_puts_the_request_back_and_the_vendors_decision_overtakes_one(office):
    pk = office.ask()
    office.move("steward", pk, "Propose approval")
    office.move("checker", pk, "Drop proposal")
    assert office.state(pk) == ("PENDING", "submitted")

    office.move("steward", pk, "Propose approval")
    office.answer(pk, "VAS_NOT_FOUND")
    assert refused("wrong_queue", office.move, "checker", pk, "Confirm approval")
    assert office.state(pk)[0] == "REJECTED"


def test_whoever_asked_in_the_hub_cannot_approve_what_another_registered(office, doctor):
    Route.objects.create()
    pk = register(office.checker, approval(BuiltinHub(), doctor, ("LastName", "Silva", "Roy")).request).pk
    for who in ("steward", "checker"):
        assert refused("four_eyes", office.move, who, pk, "Approve")


def test_no_added_transition_or_linked_progress_decides_a_request(office, apply):
    pk, other = office.ask(), office.ask()
    apply("trackers: [{name: DataChangeRequests, transitions: [{name: Skip, from: With vendor, to: Approved}]}]")
    assert refused("fixed_workflow", office.move, "checker", pk, "Skip")

    add_links(office.checker, other, "relates to", [pk])
    assert "built-in transitions" in str(progress_links(office.checker, other, queue="Approved"))
    assert office.state(pk) == ("PENDING", "submitted")


def test_a_correction_waits_unsent_until_a_second_steward_withdraws_the_request(office, simulator, doctor):
    old = office.ask(doctor, LastName="Ryo")
    new = resubmit(office.checker, old, changes=[Wish("LastName", "Roy")]).pk
    office.work()
    assert [office.state(pk)[1] for pk in (old, new)] == ["withdrawal_proposed", "correction_held"]
    assert (office.answer(new, "VAS_FOUND"), simulator.cases) == ("not_asked", {})
    assert refused("four_eyes", office.move, "checker", old, "Confirm withdrawal")
    assert refused("wrong_queue", office.move, "third", new, "Propose approval")
    assert refused("wrong_queue", resubmit, office.third, new)

    office.move("third", old, "Confirm withdrawal")
    office.work()
    assert list(simulator.cases) == [office.shown(new)["request_client_id"]]


def test_a_held_correction_lapses_when_its_proposal_is_dropped_or_the_vendor_approves(office):
    old = office.ask()
    first = resubmit(office.steward, old).pk
    office.move("checker", old, "Drop proposal")
    assert (office.state(old)[1], office.state(first)[1]) == ("submitted", "withdrawn")

    second = resubmit(office.steward, old).pk
    office.answer(old, "VAS_FOUND")
    assert (office.state(old)[1], office.state(second)[1]) == ("approved", "withdrawn")
    assert (HubProfile.objects.count(), Chore.objects.count(), office.shown(old)["replaced_by"]) == (1, 0, None)


def test_a_held_correction_goes_ahead_when_the_vendor_rejects_the_request(office):
    new = resubmit(office.steward, old := office.ask()).pk
    office.answer(old, "VAS_NOT_FOUND")
    assert (office.state(old)[1], office.state(new)[1]) == ("rejected", "submitted")


def test_a_correction_replaces_an_open_request_and_a_late_answer_to_the_old_one_decides_nothing(office, doctor):
    old = office.ask(doctor, LastName="Ryo")
    new = resubmit(office.steward, old, changes=[Wish("LastName", "Roy")]).pk
    office.move("checker", old, "Confirm withdrawal")
    was, now = office.shown(old), office.shown(new)
    assert (was["status"], was["reason"], was["replaced_by"], now["replaces"]) == ("REJECTED", "Replaced", new, old)
    assert was["request_client_id"] != now["request_client_id"]
    assert BuiltinHub().change_request(was["change_request"]).state == "rejected"

    assert office.answer(old, "VAS_FOUND") == "contradicts"
    assert (office.state(new)[0], profile(doctor).value("LastName"), len(exceptions())) == ("PENDING", "Silva", 1)
    office.answer(new, "VAS_FOUND")
    assert profile(doctor).value("LastName") == "Roy"


def test_a_rejected_request_is_resubmitted_once_against_the_profile_as_it_is_now(office, doctor):
    office.answer(old := office.ask(doctor, LastName="Roy"), "VAS_INCOHERENT_REQUEST")
    change_profile(doctor, LastName="Costa")
    new = resubmit(office.steward, old).pk

    assert office.shown(new)["changes"] == [{"attribute": "LastName", "old": "Costa", "new": "Roy"}]
    assert office.shown(old)["reason"] == "VAS_INCOHERENT_REQUEST"
    assert refused("already_resubmitted", resubmit, office.steward, old)
    office.answer(new, "VAS_FOUND")
    assert refused("wrong_queue", resubmit, office.steward, new)


def test_whoever_corrects_a_request_cannot_approve_the_correction(office):
    Route.objects.create()
    new = resubmit(office.checker, old := office.ask(), changes=[Wish("LastName", "Mine")]).pk
    office.move("third", old, "Confirm withdrawal")
    assert refused("four_eyes", office.move, "checker", new, "Approve")
