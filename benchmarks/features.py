"""Cases, files, hooks and Alertmanager through REST, on few items and on many: python -m benchmarks.features"""

import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import httpx

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import CHECKOUT, Server

STORED = 100_000
SIZES = (3, 1000)
RUNS = 3
_HOOKED = """
trackers:
  - name: Hooked
    grants: {work: [analysts], raise: [feeds]}
    new_item_hooks: [{name: assign, group: analysts}]
    queues: [{name: Open, state: initial}, {name: Closed, state: final}]
"""

Step = tuple[str, Callable[[], httpx.Response]]


def _steps(desk: Desk, size: int) -> Iterator[Step]:
    analyst, feed = (
        httpx.Client(
            base_url=f"{desk.url}/api/v1/", headers={"Authorization": f"Bearer {desk.tokens[role]}"}, timeout=300
        )
        for role in ("analyst", "feed")
    )
    browser = httpx.Client(base_url=desk.url, cookies=desk.cookies("analyst"), headers={"X-Requested-With": "fetch"})

    sent = desk.post("feed", "alerts/", [alerts.alert(tracker="Spoofing") for _ in range(size)])
    ids = [each["item"] for each in sent["results"]]
    case = {"tracker": "Cases", "summary": "A pattern", "links": [{"type": "contains", "item": pk} for pk in ids]}
    yield "Create a case from them", lambda: analyst.post("items/", json=case)
    case_id = analyst.get("items/?tracker=Cases&page_size=1").json()["results"][0]["id"]
    yield "Show that case on the desk", lambda: browser.get(f"/items/{case_id}/")
    upload = {"files": {"file": ("orders.csv", b"0" * 2**20)}, "data": {"items": ",".join(map(str, ids))}}
    yield "Attach a 1 MB file to them", lambda: analyst.post("attachments/", **upload)
    closing = {"transition": "Close case", "resolution": "Reported", "form": {"exposure": 1}}
    yield "Close the case, and them with it", lambda: analyst.post(f"items/{case_id}/transitions/", json=closing)
    if analyst.get("items/?tracker=Spoofing&state=open").json()["results"]:
        raise SystemExit("The case left items open.")

    hooked = [alerts.alert(tracker="Hooked") for _ in range(size)]
    yield "Raise them with an assign hook", lambda: feed.post("alerts/", json=hooked)
    episodes = [
        {"fingerprint": uuid.uuid4().hex, "startsAt": "2026-03-02T09:00:00Z", "labels": {"instance": f"host-{n}"}}
        for n in range(size)
    ]
    for name, status in (("fire", "firing"), ("repeat", "firing"), ("resolve", "resolved")):
        body = {"alerts": [each | {"status": status} for each in episodes]}
        yield f"Alertmanager: {name} them", lambda body=body: feed.post("trackers/LateTrade/alertmanager/", json=body)


def main() -> None:
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        desk, hooked = Desk(server), Path(folder, "hooked.yaml")
        hooked.write_text(_HOOKED)
        server.run("apply", CHECKOUT / "docs/examples/cases.yaml", hooked)
        post_all(desk, (alerts.body(1000) for _ in range(STORED // 1000)), 4)
        times: dict[str, dict[int, list[float]]] = {}
        for size in SIZES * RUNS:
            for name, call in _steps(desk, size):
                started = time.perf_counter()
                call().raise_for_status()
                times.setdefault(name, {}).setdefault(size, []).append((time.perf_counter() - started) * 1000)
        print(f"{'Median ms, by items':42}", *(f"{size:>10,}" for size in SIZES))
        for name, by_size in times.items():
            print(f"{name:42}", *(f"{median(each):10,.0f}" for each in by_size.values()))


if __name__ == "__main__":
    main()
