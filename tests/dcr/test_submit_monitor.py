"""Submit and monitor, against the simulator over HTTP."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dcr.actions import submitting
from dcr.actions.monitoring import monitor_batch
from dcr.actions.raising import register, upload_requests
from dcr.actions.tracing import trace_batch
from dcr.failure import Failure
from dcr.hubs.builtin import BuiltinHub
from dcr.models import Chore, Event, Request
from dcr.vendor.http import HttpVendor
from dcr.vendor.protocol import Answer, Receipt
from tests.support.dcr_hub import approval
from tests.support.dcr_requests import exceptions, profile
from tracker.common import clock


def times_sent(simulator):
    return [case.times_sent for case in simulator.cases.values()]


def upload(office, count, name="Roy"):
    rows = "".join(f"n{number},HCP,CA,LastName,{name} {number}\n" for number in range(count))
    upload_requests(office.steward, f"request,type,country,attribute,new\n{rows}".encode())


def test_a_request_is_sent_polled_traced_and_applied(office, simulator, doctor):
    pk = office.ask(doctor, LastName="Roy")
    assert (office.state(pk)[1], office.shown(pk)["validation"]["STATUS"]) == ("queued", "NEW")
    assert "OKSENTDATE" not in office.shown(pk)["externalInfo"]
    office.work()
    row = office.shown(pk)
    assert (row["stage"], row["validation"]["STATUS"]) == ("submitted", "SUBMITTED")
    assert list(simulator.cases) == [row["request_client_id"]]
    assert BuiltinHub().change_request(row["change_request"]).external_info["OKSTATUS"] == "ACCEPT"

    with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=1)):
        monitor_batch()
    assert (office.shown(pk)["validation"]["STATUS"], Event.objects.get().sender) == ("MONITORED", "system:monitor")
    office.work()
    assert (office.state(pk)[0], profile(doctor).value("LastName")) == ("APPROVED", "Roy")


def test_a_submission_whose_answer_was_lost_is_not_sent_again(office, simulator):
    pk = office.ask()
    simulator.conduct.lose = 1
    office.work()
    office.work(seconds=3)
    assert (office.state(pk)[1], office.shown(pk)["validation"]["STATUS"]) == ("queued", "FAILED")
    assert "gave no answer" in office.shown(pk)["problem"]

    simulator.conduct.lose = 0
    office.work(seconds=10)
    assert (office.state(pk)[1], office.shown(pk)["problem"], times_sent(simulator)) == ("submitted", None, [1])


@pytest.mark.parametrize("step", ["_send", "_record"])
def test_a_crash_before_or_after_the_call_still_sends_it_once(office, simulator, monkeypatch, step):
    pk = office.ask()
    with monkeypatch.context() as patch:
        patch.setattr(submitting, step, lambda *args: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            office.work()
    office.work(seconds=3)
    assert (office.state(pk)[1], times_sent(simulator)) == ("submitted", [1])


def test_an_answer_that_overtakes_the_receipt_decides_and_nothing_is_sent_again(office, simulator):
    pk = office.ask()
    simulator.conduct.lose = 1
    office.work()
    office.answer(pk, "VAS_FOUND")
    assert (office.state(pk)[0], Chore.objects.count()) == ("APPROVED", 0)
    assert "OKSENTDATE" in office.shown(pk)["externalInfo"]


def test_a_request_that_the_vendor_turns_down_is_stuck_until_a_steward_tries_again(office, simulator, monkeypatch):
    pk = office.ask()
    with monkeypatch.context() as patch:
        patch.setattr(HttpVendor, "submit", lambda *args: Receipt(False, "ERROR", "No licence for CA."))
        office.work()
    office.work(days=1)
    assert (office.state(pk)[1], simulator.cases) == ("stuck", {})
    assert "No licence for CA." in office.shown(pk)["problem"]

    office.move("steward", pk, "Try again")
    office.work()
    assert (office.state(pk)[1], times_sent(simulator)) == ("submitted", [1])


def test_nothing_is_sent_while_withdrawal_is_proposed_or_once_it_is_confirmed(office, simulator):
    office.move("steward", pk := office.ask(), "Propose withdrawal")
    office.work()
    office.move("checker", pk, "Confirm withdrawal")
    office.work(hours=1)
    assert simulator.cases == {}


def test_a_vendor_that_asks_for_a_pause_gets_it(office, simulator, monkeypatch):
    calls = []

    def refuse(*args):
        calls.append(args)
        raise Failure("Too many.", after=timedelta(minutes=10))

    upload(office, submitting.BATCH + 5)
    with monkeypatch.context() as patch:
        patch.setattr(HttpVendor, "submit", refuse)
        office.work()
    office.work(minutes=9)
    assert (len(calls) <= submitting.SENDERS, simulator.counts["trace"], simulator.cases) == (True, 0, {})
    office.work(minutes=11)
    assert times_sent(simulator) == [1] * (submitting.BATCH + 5)


def test_a_vendor_that_keeps_failing_raises_one_item(office, simulator):
    upload(office, 2)
    simulator.conduct.fail = 1
    for minutes in range(7):
        office.work(minutes=minutes * 2)
    assert [(item.sym, item.alertkey) for item in exceptions()] == [("vendor", "failing")]


def test_monitor_asks_in_batches_and_ever_less_often(office, simulator):
    office.configure(batch_size=2, poll_at_least_every=timedelta(minutes=5))
    simulator.conduct.research = 10_000
    upload(office, 3)
    asked = []
    for minute in range(19):
        before = simulator.counts["trace"]
        office.work(minutes=minute)
        asked += [minute] * (simulator.counts["trace"] - before)
    assert asked == [1, 1, 3, 3, 7, 7, 12, 12, 17, 17]
    assert [event.outcome for event in Event.objects.all()] == ["noted"] * 3


def test_an_unreadable_or_missing_answer_shows_on_its_request_and_spoils_no_other(office, simulator, monkeypatch):
    rows = [office.shown(office.ask()) for _ in range(3)]
    office.work()
    answers = [
        Answer(row["request_client_id"], status, {"clientRequestId": row["request_client_id"], "requestStatus": status})
        for row, status in zip(rows, ("VAS_FOUND", ""), strict=False)
    ]
    monkeypatch.setattr(HttpVendor, "trace", lambda *args: answers)
    office.work(minutes=1)
    good, bad, missing = (office.shown(row["id"]) for row in rows)
    assert (good["status"], missing["problem"]) == ("APPROVED", "The vendor does not know this request.")
    assert "requestStatus is required" in bad["problem"]


def test_a_registered_request_that_was_sent_elsewhere_is_not_sent_again(office, simulator, doctor):
    hub = BuiltinHub()
    sent, unsent = (approval(hub, doctor, ("Segment", "B", new)).request for new in "AC")
    hub.merge_external_info({sent: {"RequestClientID": "THEIRS12", "OKSENTDATE": "2027-01-01T10:00:00"}})
    requests = [register(office.steward, uri) for uri in (sent, unsent)]
    office.work()
    assert (requests[0].client_id, list(simulator.cases)) == ("THEIRS12", [requests[1].client_id])


def test_monitor_trace_and_apply_take_as_many_queries_for_thirty_requests_as_for_one(office, simulator):
    counts = []
    for count in (1, 30):
        upload(office, count, f"Of {count}")
        office.work()
        with clock.unsafe_fixed_at(clock.now() + timedelta(minutes=1)), CaptureQueriesContext(connection) as queries:
            assert monitor_batch() == trace_batch() == count
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert Request.objects.filter(status="APPROVED").count() == 31
