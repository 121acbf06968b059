"""Bulk jobs and an item's context, through REST: python -m benchmarks.bulk [ITEMS]"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server, wait_for

_HOOKED = """
trackers:
  - name: LateTrade
    transitions:
      - name: Escalate
        from: Investigating
        to: Escalated
        notification_hooks: [{name: notify, groups: [supervisors]}]
"""


def _job(client: httpx.Client, name: str, action: str, **request: Any) -> None:
    started = time.perf_counter()
    address = client.post(f"bulk/{action}/", **request).raise_for_status().headers["Location"]
    answered = time.perf_counter()
    job = wait_for(lambda: (job := client.get(address).json())["state"] != "running" and job, name, seconds=1200)
    if job["done"] != job["total"]:
        raise SystemExit(f"{name} was not done whole: {job}")
    _report(name, f"{job['total']:,} items", started, answered)


def _report(name: str, size: str, started: float, answered: float) -> None:
    print(f"{name:28}{size:>18}{answered - started:8.2f} s to answer{time.perf_counter() - started:8.2f} s in all")


def _jobs(client: httpx.Client, ids: list[int]) -> None:
    every = {"filter": {"sym": "STORM.L"}}
    closing = {"transition": "Close", "comment": "The venue replayed its feed.", "resolution": "Duplicate"}
    _job(client, "Assign a selection", "assign", json={"items": ids[:20], "user": "analyst"})
    _job(client, "Assign", "assign", json=every | {"group": "analysts"})
    _job(client, "Comment", "comment", json=every | {"text": "Asked the venue."})
    _job(client, "Link", "link", json=every | {"type": "relates to", "item": 1})
    _job(
        client, "Attach", "attach", data={"filter": json.dumps(every["filter"])}, files={"file": ("a.csv", b"0" * 999)}
    )
    _job(client, "Transition", "transition", json=every | {"transition": "Investigate"})
    _job(client, "Close, with a comment", "transition", json=every | closing)
    _job(client, "Reopen", "transition", json=every | {"transition": "Reopen"})
    _job(client, "Transition with a hook", "transition", json=every | {"transition": "Escalate"})


def _reads(client: httpx.Client, newest: int) -> None:
    for name, item in (("Context of many reissues", 1), ("Context on a busy sym", newest)):
        times = [client.get(f"items/{item}/context/").raise_for_status().elapsed.total_seconds() for _ in range(9)]
        print(f"{name:28}{median(times) * 1000:10.1f} ms")


def main(count: int = 10_000) -> None:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        desk, hooked = Desk(server), Path(folder, "hooked.yaml")
        hooked.write_text(_HOOKED)
        server.run("apply", hooked)
        headers = {"Authorization": f"Bearer {desk.tokens['supervisor']}"}
        client = httpx.Client(base_url=f"{desk.url}/api/v1/", headers=headers, timeout=600)
        post_all(desk, (alerts.body(1000, keys=1) for _ in range(count // 1000)), 1)
        storm = ([alerts.alert(sym="STORM.L") for _ in range(1000)] for _ in range(count // 1000))
        post_all(desk, (json.dumps(each).encode() for each in storm), 2)
        ids = [each["id"] for each in client.get("items/?sym=STORM.L&page_size=500").json()["results"]]
        _jobs(client, ids)
        _reads(client, ids[0])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
