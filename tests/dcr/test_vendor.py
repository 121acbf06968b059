import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import httpx
import pytest
from django.core.exceptions import ValidationError

from dcr import calls
from dcr.failure import Failure
from dcr.hubs.protocol import Change, Proposal, VendorId
from dcr.simulator import Conduct, Simulator
from dcr.vendor.http import HttpVendor
from dcr.vendor.mapping import check_fields
from dcr.vendor.protocol import Receipt, Submission, VendorSettings
from tests.support.dcr_peer import Peer

SENT = Submission(
    "3FHKwRZD",
    Proposal("HCP", "CA", "entities/1OXGCKbX", [Change("LastName", "Roy", "King")]),
    datetime(2021, 11, 1, 16, 17, 57, tzinfo=UTC),
    [VendorId("individual", "WCAM001")],
)


def at(server, **settings):
    return HttpVendor(VendorSettings(server.url, **settings))


def test_a_request_is_unknown_then_undecided_then_decided():
    with Simulator(Conduct(reject=0, research=3600)) as simulator:
        vendor = at(simulator)
        assert vendor.trace(["3FHKwRZD"]) == []
        assert vendor.submit(SENT) == Receipt(True, "SUCCESS")
        assert [each.payload["requestStatus"] for each in vendor.trace(["3FHKwRZD"])] == ["VAS_IN_PROGRESS"]
        simulator.conduct.research = 0
        vendor.submit(replace(SENT, client_id="next"))
        (answer,) = vendor.trace(["next", "absent"])
        assert (answer.payload["requestStatus"], answer.payload["individualEidValidated"]) == ("VAS_FOUND", "WCAM001")
        assert vendor.trace(["next"]) == [answer]


def test_a_request_whose_receipt_is_lost_can_be_traced_and_a_repeat_is_counted():
    with Simulator(Conduct(lose=1)) as simulator:
        with pytest.raises(Failure, match="gave no answer"):
            at(simulator).submit(SENT)
        simulator.conduct.lose = 0
        assert [each.client_id for each in at(simulator).trace(["3FHKwRZD"])] == ["3FHKwRZD"]
        assert at(simulator).submit(SENT).success
        assert simulator.report()["requests"]["3FHKwRZD"]["times_sent"] == 2


def test_a_failing_simulator_takes_nothing_and_a_slow_one_is_given_up_on():
    with Simulator(Conduct(fail=1)) as simulator:
        with pytest.raises(Failure) as raised:
            at(simulator).submit(SENT)
        assert (raised.value.retry, simulator.cases) == (True, {})
        simulator.conduct = Conduct(slow=1, pause=0.5)
        with pytest.raises(Failure, match="did not answer within"):
            at(simulator, timeout=0.1).submit(SENT)


def test_the_seed_settles_verdicts_and_repeated_answers_are_one_event():
    ids = [f"id{n}" for n in range(20)]

    def verdicts(**conduct):
        with Simulator(Conduct(reject=0.5, **conduct)) as simulator:
            for each in ids:
                at(simulator).submit(replace(SENT, client_id=each))
            answers = at(simulator).trace(ids)
            assert len({each.event_id for each in answers}) == len(answers)
            return {key: case.verdict for key, case in simulator.cases.items()}, answers

    calm, in_order = verdicts(seed=1)
    wild, shuffled = verdicts(seed=1, repeat=1, reorder=1)
    assert calm == wild != verdicts(seed=2)[0]
    assert [(each.client_id, each.payload["requestStatus"]) for each in in_order] == list(calm.items())
    assert {each.client_id for each in shuffled if each.payload["requestStatus"] == "VAS_IN_PROGRESS"} == set(ids)


def test_the_simulator_is_a_program_that_can_insist_on_a_token(monkeypatch):
    command = [sys.executable, "-m", "dcr.simulator", "--port", "0", "--token", "t0ken"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            url = program.stdout.readline().split()[-1]
            vendor = HttpVendor(VendorSettings(url, "ONEKEY"))
            with pytest.raises(Failure, match="CREDENTIAL_ONEKEY is not set"):
                vendor.submit(SENT)
            with pytest.raises(Failure, match="401"):
                HttpVendor(VendorSettings(url)).submit(SENT)
            monkeypatch.setenv("ACTION_TRACKER_CREDENTIAL_ONEKEY", "t0ken\n")
            vendor.submit(replace(SENT, comment="Answer VAS_NOT_FOUND"))
            report = httpx.get(f"{url}/report", headers={"Authorization": "Bearer t0ken"}).json()
            assert report["requests"] == {"3FHKwRZD": {"times_sent": 1, "verdict": "VAS_NOT_FOUND"}}
        finally:
            program.terminate()


def test_fields_and_attributes_go_by_the_vendors_names():
    fields = {"clientRequestId": "validation.id", "success": "response.success", "errors": "response.errors"}
    with Peer(lambda call: (200, {"response": {"success": False, "errors": ["too long"]}})) as peer:
        receipt = at(peer, fields=fields, attributes={"last_name": "individual.lastName"}).submit(SENT)
    assert receipt == Receipt(False, "ERROR", '["too long"]')
    assert (peer.calls[0].path, peer.calls[0].headers["Idempotency-Key"]) == ("/requests", "3FHKwRZD")
    assert peer.calls[0].body == {
        "validation": {"id": "3FHKwRZD"},
        "entityType": "HCP",
        "country": "CA",
        "requestProcess": "U",
        "clientRequestDate": "2021-11-01T16:17:57Z",
        "entityUri": "entities/1OXGCKbX",
        "changes": [{"attribute": "individual.lastName", "old": "Roy", "new": "King"}],
        "individualEidSource": "WCAM001",
    }


def test_an_answer_comes_back_under_our_names_and_keeps_the_rest():
    result = {"clientRequestId": "a", "trace": {"status": "VAS_FOUND"}, "requestStatus": 0, "score": Decimal("0.10")}
    with Peer(lambda call: (200, {"response": {"results": [result]}})) as peer:
        (answer,) = at(peer, fields={"results": "response.results", "requestStatus": "trace.status"}).trace(["a"])
    assert answer.payload == {"clientRequestId": "a", "requestStatus": "VAS_FOUND", "score": Decimal("0.10")}


@pytest.mark.parametrize("body", [{}, [], {"results": None}, {"results": [{"id": "a"}]}, {"results": [1]}])
def test_a_trace_of_another_shape_is_never_taken_for_not_received(body):
    with Peer(lambda call: (200, body)) as peer, pytest.raises(Failure, match="field mapping"):
        at(peer).trace(["a"])


@pytest.mark.parametrize(
    ("answer", "words", "retry", "after"),
    [
        ((422, {"errors": ["no such country"]}), "no such country", False, None),
        ((404, b""), "404", True, None),
        ((429, b"", {"Retry-After": "30"}), "429", True, timedelta(seconds=30)),
        ((503, b"", {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "503", True, timedelta(hours=1)),
        ((503, b"\0\xff", {"Retry-After": "soon"}), "503", True, None),
        ((307, b"", {"Location": "/elsewhere"}), "not followed", True, None),
        ((200, b"<html>"), "cannot be read", True, None),
        ((200, b'{"success": true, "status": "\\u0000"}'), "NUL", True, None),
        ((200, {"success": "false"}), "true or false", True, None),
        ((200, b" " * 2000), "longer than", True, None),
    ],
)
def test_a_failure_says_whether_and_when_to_retry(answer, words, retry, after, monkeypatch):
    monkeypatch.setattr(calls, "MAX_ANSWER_BYTES", 1000)
    with Peer(lambda call: answer) as peer, pytest.raises(Failure, match=words) as raised:
        at(peer).submit(SENT)
    assert (raised.value.retry, raised.value.after, len(peer.calls)) == (retry, after, 1)
    assert raised.value.detail.isprintable()


@pytest.mark.parametrize(
    ("check", "value", "words"),
    [
        (calls.check_address, "example.com", "Write an address"),
        (calls.check_address, "https://me:secret@example.com", "no password"),
        (check_fields, {"requestState": "a"}, "There is no field"),
        (check_fields, {"requestStatus": "a..b"}, "like trace.status"),
        (check_fields, {"country": "entityType.code"}, "same place"),
        (calls.check_names, ["LastName"], "Map each"),
    ],
)
def test_settings_that_cannot_work_are_refused(check, value, words):
    with pytest.raises(ValidationError, match=words):
        check(value)
