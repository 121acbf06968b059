"""How long a user waits, as the desk fills: python -m benchmarks.reads [ITEMS ...]"""

import json
import sys
import time
from collections.abc import Callable
from itertools import count
from statistics import median

import httpx
from websockets.sync.client import connect

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

REPEATS = 15
BATCH = 1000
REISSUES = 100_000


def _calls(desk: Desk) -> dict[str, Callable[[], object]]:
    bearer = {"Authorization": f"Bearer {desk.tokens['analyst']}"}
    client = httpx.Client(base_url=desk.url, cookies=desk.cookies("analyst"), timeout=120)
    untouched = count(2)

    def rest(route: str) -> Callable[[], object]:
        return lambda: client.get(f"/api/v1/{route}", headers=bearer).raise_for_status()

    def page(path: str) -> Callable[[], object]:
        return lambda: client.get(path, headers={"X-Requested-With": "fetch"}).raise_for_status()

    def snapshot() -> object:
        with connect(desk.url.replace("http", "ws") + "/ws/v1/items/", additional_headers=bearer, proxy=None) as socket:
            socket.send(json.dumps({"type": "subscribe", "filter": {"state": "open"}, "max_rows": -100}))
            return socket.recv()

    return {
        "REST: first 50 open items": rest("items/?state=open"),
        "REST: an empty queue": rest("items/?queue=Escalated"),
        "REST: one sym": rest("items/?sym=S0007.L"),
        "REST: a severity that no item has": rest("items/?severity=critical"),
        "REST: search, a rare word": rest("items/?q=ORD-100777"),
        "REST: search, a common word": rest("items/?q=minutes"),
        "REST: search, an absent word": rest("items/?q=zanzibar"),
        "REST: search, a phrase": rest('items/?q="minutes late"'),
        "REST: search, an unfinished word": rest("items/?q=repor"),
        "REST: search, a payload value": rest("items/?q=payload.order:ORD-100777"),
        "REST: search, a payload range": rest("items/?q=payload.quantity>49000"),
        "REST: search, and, or and not": rest("items/?q=(sym:S0007.L or sym:S0008.L) and not severity:low"),
        "REST: awaiting my approval": rest("items/?approval=me"),
        "REST: sorted by sym": rest("items/?sort=sym"),
        "REST: sorted by severity and sym": rest("items/?sort=-severity,sym"),
        "REST: one sym, sorted by a payload field": rest("items/?sym=S0007.L&sort=-payload.quantity"),
        "REST: queue counts": rest("trackers/"),
        "REST: a transition": lambda: desk.move("analyst", next(untouched), "Investigate"),
        "Socket: connect and get 100 items": snapshot,
        "Desk: 100 open items": page("/"),
        "Desk: assigned to me": page("/?assigned=me"),
        "Desk: unassigned": page("/?assigned=nobody"),
        "Desk: search, a common word": page("/?q=minutes"),
        "Desk: worst first": page("/?sort=-severity"),
        "Desk: payload columns": page("/?columns=sym,summary,payload.venue,payload.quantity"),
        "Desk: grouped by sym": page("/?group=sym"),
        "Desk: grouped by queue": page("/?group=queue"),
        "Desk: an item": page("/items/2/"),
        f"Desk: an item with {REISSUES:,} reissues": page("/items/1/"),
    }


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return (time.perf_counter() - started) * 1000


def main(sizes: list[int]) -> None:
    with Server() as server:
        desk = Desk(server)
        post_all(desk, (alerts.body(BATCH, keys=1) for _ in range(REISSUES // BATCH)), 1)
        calls, stored = _calls(desk), 0
        results: dict[str, list[float]] = {name: [] for name in calls}
        for size in sizes:
            stored += post_all(desk, (alerts.body(BATCH) for _ in range((size - stored) // BATCH)), 4)[0]
            # What autovacuum would do within minutes.
            server.python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")
            for name, call in calls.items():
                results[name].append(median(_milliseconds(call) for _ in range(REPEATS)))
        print(f"{'Median ms, by items stored':42}", *(f"{size:>10,}" for size in sizes))
        for name, times in results.items():
            print(f"{name:42}", *(f"{each:10.1f}" for each in times))


if __name__ == "__main__":
    main(sorted(int(size) for size in sys.argv[1:]) or [10_000, 1_000_000])
