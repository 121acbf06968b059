"""A thousand requests on a real server, with a misbehaving vendor and a worker that is killed."""

import time

import pytest

from dcr.simulator import Conduct, Simulator
from tests.support.dcr_server import PEOPLE, any_request, client_for, configure, every, upload_new_profiles
from tests.support.server import Server, wait_for

pytestmark = pytest.mark.long

COUNT = 1000
CONDUCT = Conduct(seed=5, research=2, slow=0.01, pause=0.3, fail=0.01, lose=0.03, repeat=0.2, reorder=0.2)


def kill_worker(server):
    (worker,) = (each for each in server.processes()[0].children() if each.name() == "worker")
    worker.kill()


def test_each_request_is_sent_once_ends_as_the_vendor_says_and_is_applied_once():
    with Simulator(CONDUCT) as vendor, Server() as server:
        polling = "poll_every: 1s, poll_at_least_every: 2s"
        configure(server, f"{PEOPLE}---\ndcr: {{vendor: {{url: '{vendor.url}', {polling}}}}}")
        with client_for(server, "steward") as steward:
            upload_new_profiles(steward, [f"Name{number}" for number in range(COUNT)])
            wait_for(lambda: len(vendor.cases) > COUNT / 4, "the first to be sent")
            kill_worker(server)
            wait_for(lambda: len(vendor.cases) > COUNT / 2 and any_request(steward, status="APPROVED"), "more", 120)
            kill_worker(server)
            wait_for(lambda: time.sleep(0.5) or not any_request(steward, status="PENDING"), "all to be decided", 240)

            requests, profiles = every(steward, "dcrs/"), every(steward, "profiles/")
            items = every(steward, "items/?tracker=DataChangeRequests")
            outcomes = {event["outcome"] for event in every(steward, "dcr-events/")}
        assert server.output.count("was ended by signal 9") == 2
        assert "Traceback" not in server.output

    assert all(vendor.counts[mischief] for mischief in ("slow", "fail", "lose", "repeat", "reorder"))
    assert [case.times_sent for case in vendor.cases.values()] == [1] * COUNT
    due = {key: "APPROVED" if case.verdict == "VAS_FOUND" else "REJECTED" for key, case in vendor.cases.items()}
    assert {row["request_client_id"]: row["status"] for row in requests} == due
    assert {item["id"]: item["queue"].upper() for item in items} == {row["item"]: row["status"] for row in requests}
    approved = [(row["entity"], row["label"]) for row in requests if row["status"] == "APPROVED"]
    assert sorted((each["uri"], each["label"]) for each in profiles) == sorted(approved)
    assert outcomes <= {"approved", "rejected", "noted", "superfluous"}
