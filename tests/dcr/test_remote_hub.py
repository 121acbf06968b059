"""The loop with a hub that is reached over the network: the Reltio hub, against its stand-in."""

import pytest

from tests.support.dcr_reltio import CLIENT, SECRET, Tenant, error
from tests.support.dcr_requests import exceptions
from tracker.actions.configuration import Misconfigured
from tracker.common.errors import Conflict


@pytest.fixture
def tenant(office, monkeypatch):
    monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_RELTIO", SECRET)
    with Tenant() as tenant:
        office.configure(
            hub_kind="reltio",
            hub_url=f"{tenant.url}/reltio/api/tenant",
            hub_token_url=f"{tenant.url}/oauth/token",
            hub_client_id=CLIENT,
            hub_credential="RELTIO",
        )
        yield tenant


def test_a_request_is_approved_only_once_the_hub_has_taken_it(office, tenant):
    pk = office.ask(tenant.add(LastName="Silva", Country="CA"), LastName="Roy")
    office.work()
    (theirs,) = tenant.requests.values()
    theirs["externalInfo"]["Ticket"] = "T-1"
    tenant.mishaps["_apply"] = error(503, "Down for maintenance.")
    office.answer(pk, "VAS_FOUND", individualEidValidated="WCAM1")
    office.work()

    assert office.state(pk) == ("PENDING", "applying")
    assert "503" in office.shown(pk)["problem"]
    assert office.answer(pk, "VAS_NOT_FOUND") == "contradicts"
    with pytest.raises(Conflict):
        office.move("steward", pk, "Propose withdrawal")

    office.work(seconds=5)
    assert (office.state(pk)[0], theirs["state"]) == ("APPROVED", "APPLIED")
    assert theirs["externalInfo"] == office.shown(pk)["externalInfo"] | {"Ticket": "T-1"}


def test_an_approval_that_the_hub_keeps_failing_goes_to_a_steward(office, tenant, monkeypatch):
    monkeypatch.setattr("dcr.actions.settling.MOST_TRIES", 3)
    office.answer(pk := office.ask(), "VAS_FOUND")
    for turn in range(3):
        assert office.state(pk)[1] == "applying"
        tenant.mishaps["_apply"] = error(500, "Sorry.")
        office.work(minutes=6 * turn)
    assert office.state(pk)[1] == "stuck"

    office.move("steward", pk, "Try again")
    office.work()
    assert (office.state(pk)[0], len(tenant.entities)) == ("APPROVED", 1)


def test_a_rate_limit_that_names_no_wait_still_holds_back_every_call(office, tenant):
    asked = [office.ask() for _ in range(3)]
    tenant.mishaps["changeRequests"] = error(429, "Too many requests.")
    office.work()
    assert not tenant.requests
    office.work(minutes=1)
    assert len(tenant.requests) == len(asked)


def test_a_new_profile_is_made_once_when_the_hubs_answer_is_lost(office, tenant):
    office.answer(pk := office.ask(), "VAS_FOUND")
    tenant.mishaps["_apply"] = "lose"
    office.work()
    office.work(seconds=5)
    assert (office.state(pk)[0], [office.shown(pk)["entity"]]) == ("APPROVED", list(tenant.entities))


def test_a_rejection_reaches_the_hub_after_a_failure(office, tenant):
    pk = office.ask()
    office.work()
    tenant.mishaps["_reject"] = error(500, "Sorry.")
    office.answer(pk, "VAS_NOT_FOUND")
    office.work()
    office.work(seconds=5)
    (theirs,) = tenant.requests.values()
    assert (theirs["state"], theirs["externalInfo"]["stage"], exceptions()) == ("REJECTED", "Reject", [])


def test_stewards_hear_when_the_hub_has_applied_what_was_rejected_here(office, tenant):
    pk = office.ask()
    office.work()
    next(iter(tenant.requests.values()))["state"] = "APPLIED"
    office.answer(pk, "VAS_NOT_FOUND")
    office.work()
    assert [item.alertkey for item in exceptions()] == ["hub"]


def test_a_request_that_the_hub_will_not_open_is_stuck_before_it_is_sent(office, tenant, simulator):
    tenant.mishaps["changeRequests"] = error(400, "No such attribute.")
    pk = office.ask()
    office.work()
    assert (office.state(pk)[1], simulator.cases) == ("stuck", {})
    office.move("steward", pk, "Try again")
    office.work()
    assert office.state(pk)[1] == "submitted"


def test_the_hub_cannot_be_changed_while_it_has_open_requests(office, tenant):
    office.ask()
    office.work()
    with pytest.raises(Misconfigured, match="still has open requests"):
        office.configure(hub_kind="builtin", hub_url="")
