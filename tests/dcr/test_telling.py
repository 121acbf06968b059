"""What requesters hear of their requests."""

from dcr.actions.raising import register
from dcr.hubs.builtin import BuiltinHub
from dcr.hubs.protocol import Change, Proposal
from tests.support.dcr_hub import change_profile
from tests.support.dcr_requests import event
from tracker.models.notifications import Message


def told():
    return list(Message.objects.order_by("pk").values_list("item", "users", "text"))


def test_a_requester_hears_once_of_each_outcome_and_of_a_conflict(office, doctor):
    approved, rejected, clashing = office.ask(), office.ask(by=office.checker), office.ask(doctor, LastName="Roy")
    change_profile(doctor, LastName="Costa")
    office.answer(approved, "VAS_IN_PROGRESS")
    for _ in range(2):
        office.answer(approved, "VAS_FOUND")
        office.answer(rejected, "VAS_NOT_FOUND")
        office.answer(clashing, "VAS_FOUND")

    assert told() == [
        (approved, [office.steward.user_id], "Your request has been approved."),
        (rejected, [office.checker.user_id], "Your request has been rejected (VAS_NOT_FOUND)."),
        (clashing, [office.steward.user_id], "Your request has not been applied, since the profile has changed."),
    ]


def test_requests_that_end_together_make_one_message(office):
    first, *others = asked = [office.ask() for _ in range(3)]
    office.post(*(event(office.shown(pk)["request_client_id"], "VAS_FOUND") for pk in asked))
    text = f"Your request has been approved. The same goes for 2 more: #{others[0]}, #{others[1]}."
    assert told() == [(first, [office.steward.user_id], text)]


def test_a_requester_who_is_known_only_to_the_hub_holds_nothing_up(office):
    (uri,) = BuiltinHub().open([Proposal("HCP", "CA", "", [Change("LastName", "", "Roy")])], by="field.force")
    office.answer(pk := register(office.steward, uri).pk, "VAS_FOUND")
    assert (office.state(pk)[0], told()) == ("APPROVED", [])
