"""Rivals on real connections."""

from functools import partial

import pytest

from dcr.actions.events import arrival, store
from dcr.actions.raising import register, resubmit
from dcr.actions.submitting import submit_batch
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Event, HubProfile, Request
from dcr.simulator import Conduct, Simulator
from tests.support.dcr_hub import approval
from tests.support.dcr_requests import Office, event, exceptions
from tests.support.racing import behind, finish, start, together, wait_until
from tracker.common.errors import Conflict


@pytest.fixture
def office(transactional_db):
    return Office()


def test_an_event_that_many_post_at_once_is_applied_once_and_a_rival_is_too_late(office):
    sent = event(office.shown(office.ask())["request_client_id"], "VAS_FOUND")
    results = together(4, partial(office.post, sent))
    assert sorted(stored.repeated for (stored,) in results) == [False, True, True, True]
    assert Event.objects.count() == HubProfile.objects.count() == 1

    office.move("steward", pk := office.ask(), "Propose withdrawal")
    confirm, approve = (
        partial(office.move, "checker", pk, "Confirm withdrawal"),
        partial(office.answer, pk, "VAS_FOUND"),
    )
    assert behind(confirm, approve) == ["contradicts"]
    assert HubProfile.objects.count() == 1

    (second,) = behind(*[partial(resubmit, office.steward, pk)] * 2)
    assert (type(second), Request.objects.filter(replaces=pk).count()) == (Conflict, 1)


def test_lists_that_hold_the_same_events_in_other_orders_store_each_once(office):
    arrivals = [
        arrival(f"E{number}", {"clientRequestId": "absent", "requestStatus": status})
        for number in range(300)
        for status in ("VAS_FOUND", "VAS_NOT_FOUND")
    ]
    orders = [arrivals, arrivals[::-1], arrivals[1::2] + arrivals[::2], arrivals[::-2]]
    results = together(4, lambda: store(office.onekey, orders.pop()))
    assert sum(not stored.repeated for result in results for stored in result) == len(arrivals)
    assert [Event.objects.filter(reuses_id=reused).count() for reused in (False, True)] == [300, 300]


def test_an_event_that_arrives_while_its_request_is_being_registered_finds_it(office):
    hub = BuiltinHub()
    uri = approval(hub, "", ("LastName", "", "Roy")).request
    hub.merge_external_info({uri: {"RequestClientID": "THEIRS12"}})
    behind(partial(register, office.steward, uri), partial(office.post, event("THEIRS12", "VAS_FOUND")))
    assert (Request.objects.get().status, exceptions()) == ("APPROVED", [])


def test_a_second_worker_does_not_send_what_the_first_is_still_sending(office):
    with Simulator(Conduct(slow=1, pause=0.5)) as simulator:
        office.configure(vendor_url=simulator.url)
        office.ask()
        first = start(submit_batch)
        wait_until(lambda: simulator.cases)
        office.configure(vendor_timeout=20)
        assert (submit_batch(), finish([first]), simulator.counts["requests"]) == (0, [1], 1)
