"""Tracing 10,000 events, and a monitor pass beside 100,000 finished requests: python -m benchmarks.dcr"""

import json
import time
from typing import Any

import httpx

from benchmarks.load import Target, post_to
from dcr.simulator import Conduct, Simulator
from tests.support.dcr_server import PEOPLE, any_request, client_for, configure, every, upload_new_profiles
from tests.support.server import Server, wait_for

EVENTS, OPEN, FINISHED = 10_000, 1000, 100_000
FILE = 5000

_PASS = """
import statistics, time
from dcr.actions import chores
from dcr.actions.monitoring import monitor_batch
from tracker.common import sql
sql.run("ANALYZE")
times = []
for _ in range(7):
    chores.hasten([Chore.Kind.POLL])
    started = time.perf_counter()
    asked = sum(iter(monitor_batch, 0))
    times.append(time.perf_counter() - started)
finished = Request.objects.exclude(status="PENDING").count()
print(f"{f'monitor, {finished:,} finished':40}{statistics.median(times) * 1000:8.0f} ms for {asked:,} open")
"""
_FINISH = f"""
from dcr.actions import events, raising, tracing
from tracker.common.actor import Actor
actor = Actor.system("benchmark")
rows = "".join(f"f{{n}},HCP,CA,LastName,F{{n}}\\n" for n in range({FILE}))
for _ in range(4):
    made, _ = raising.upload_requests(actor, f"request,type,country,attribute,new\\n{{rows}}".encode())
    payloads = ({{"clientRequestId": each.client_id, "requestStatus": "VAS_NOT_FOUND"}} for each in made)
    events.store(actor, [events.arrival(each["clientRequestId"], each) for each in payloads])
    while tracing.trace_batch():
        pass
"""


def answers_for_new_requests(steward: httpx.Client, prefix: str, count: int) -> list[dict[str, Any]]:
    """Four in five approve, and so make a profile."""
    started = time.perf_counter()
    for start in range(0, count, FILE):
        upload_new_profiles(steward, [f"{prefix}{number}" for number in range(start, min(start + FILE, count))])
    print(f"{f'raise {count:,} by spreadsheet':40}{count / (time.perf_counter() - started):8,.0f} requests/s")
    return [
        {
            "eventId": f"event-{row['id']}",
            "eventType": "ONEKEY_RESPONSE",
            "eventPayload": {
                "clientRequestId": row["request_client_id"],
                "requestStatus": "VAS_FOUND" if row["id"] % 5 else "VAS_NOT_FOUND",
                "individualEidValidated": f"WCAM{row['id']}",
            },
        }
        for row in every(steward, "dcrs/?status=PENDING")
    ]


def trace(server: Server) -> None:
    """From the first post until no request is pending."""
    target = Target(server.port, "dcr-events/", server.bearer("onekey")["Authorization"])
    with client_for(server, "steward") as steward:
        for name, size, connections in (("in lists of 1,000", 1000, 1), ("singly", 1, 16)):
            events = answers_for_new_requests(steward, f"N{size}x", EVENTS)
            sent = events if size == 1 else [events[start : start + size] for start in range(0, EVENTS, size)]
            bodies = [json.dumps(each).encode() for each in sent]
            started = time.perf_counter()
            stored, _ = post_to(target, bodies, connections)
            wait_for(lambda: time.sleep(0.1) or not any_request(steward, status="PENDING"), "the trace", 600)
            rate = stored / (time.perf_counter() - started)
            print(f"{f'trace {stored:,}, posted {name}':40}{rate:8,.0f} events/s", flush=True)


def monitor(server: Server) -> None:
    """With the worker stopped, so that only the measured pass polls."""
    with Simulator(Conduct(research=10**6)) as vendor:
        configure(server, f"{PEOPLE}---\ndcr: {{vendor: {{url: '{vendor.url}', poll_every: 1h}}}}")
        with client_for(server, "steward") as steward:
            upload_new_profiles(steward, [f"Open{number}" for number in range(OPEN)])
            wait_for(lambda: not any_request(steward, stage="queued"), "all to be sent", 120)
        server.stop()
        print(server.python(_PASS), flush=True)
        for _ in range(FINISHED // FILE // 4):
            server.python(_FINISH)
        print(server.python(_PASS))


def main() -> None:
    with Server() as server:
        configure(server, PEOPLE)
        trace(server)
    with Server() as server:
        monitor(server)


if __name__ == "__main__":
    main()
