"""How long a user waits, as the desk fills: python -m benchmarks.reads [ITEMS ...]

Each size is a home of its own, which `year.py` fills. Only the web processes run, and so no sweep is timed.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

import httpx
from websockets.sync.client import connect

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

Call = Callable[[], object]

MOST_CALLS, LEAST_CALLS, SECONDS_A_CASE = 25, 3, 0.4
REISSUES, BATCH = 100_000, 1000
# Its days are not whole days of UTC, which is the reports' harder case.
ZONE = "Asia/Kolkata"

_LISTS = {
    "first 50 open items": "state=open",
    "an empty queue": "queue=Escalated",
    "one sym": "sym=S0007.L",
    "a severity that no item has": "severity=critical",
    "a rare tag": "tag=audit",
    "search, a rare word": "q=ORD-777",
    "search, a common word": "q=minutes",
    "search, an absent word": "q=zanzibar",
    "search, a phrase": 'q="minutes late"',
    "search, common words that are never adjacent": 'q="late minutes"',
    "search, an unfinished word": "q=repor",
    "search, a common word in closed items": "q=minutes is:closed",
    "search, a comment": "q=comment:broker",
    "search, and, or and not": "q=(sym:S0007.L or sym:S0008.L) and not severity:low",
    "search, an absent word or an absent severity": "q=zanzibar or severity:critical",
    "search, a payload value": "q=payload.order:ORD-777",
    "search, a payload range that many are in": "q=payload.quantity>1000",
    "search, a payload range that none is in": "q=payload.minutes_late>90",
    "sorted by sym": "sort=sym",
    "sorted by severity and sym": "sort=-severity,sym",
    "sorted by summary": "sort=summary",
}
_VIEWS = {
    "100 open items": "",
    "mine": "assigned=me",
    "unassigned": "assigned=nobody",
    "overdue": "overdue=true",
    "awaiting my approval": "approval=me",
    "search, a common word": "q=minutes",
    "search, a payload range that none is in": "q=payload.minutes_late>90",
    "worst first": "sort=-severity,opened",
    "sorted by a payload field": "sort=-payload.quantity",
    "payload columns": "columns=sym,summary,payload.venue,payload.quantity",
    "grouped by sym": "group=sym",
    "grouped by queue": "group=queue",
    "a common word, grouped by queue": "group=queue&q=minutes",
}


class _Calls:
    def __init__(self, desk: Desk, client: httpx.Client) -> None:
        self._desk, self._client = desk, client
        self._bearers = {name: {"Authorization": f"Bearer {token}"} for name, token in desk.tokens.items()}
        self._bearers["guest"] = desk.server.bearer("guest")
        zone = {"time_zone": ZONE}
        client.patch("/api/v1/preferences/", json=zone, headers=self._bearers["analyst"]).raise_for_status()

    def _rest(self, path: str, user: str = "analyst") -> Call:
        return lambda: self._client.get(path, headers=self._bearers[user]).raise_for_status()

    def _page(self, path: str, user: str = "analyst") -> Call:
        cookies = "; ".join(f"{name}={value}" for name, value in self._desk.cookies(user).items())

        def call() -> None:
            page = self._client.get(path, headers={"Cookie": cookies, "X-Requested-With": "fetch"}).raise_for_status()
            if b"This search was stopped" in page.content:
                raise SystemExit(f"{path} was stopped.")

        return call

    def _snapshot(self) -> None:
        address = self._desk.url.replace("http", "ws") + "/ws/v1/items/"
        with connect(address, additional_headers=self._bearers["analyst"], proxy=None) as socket:
            socket.send(json.dumps({"type": "subscribe", "filter": {"state": "open"}, "max_rows": -100}))
            if json.loads(answer := socket.recv())["type"] != "snapshot":
                raise SystemExit(f"The socket said {answer[:300]!r}.")

    def _bars(self) -> Iterator[tuple[str, Call]]:
        for report in self._desk.get("analyst", "reports/")["reports"]:
            counts = (each for row in report["rows"] for each in row["counts"].values() if each["count"])
            if count := next(counts, None):
                wanted = httpx.QueryParams({"state": "", "snoozed": ""} | count["filter"])
                yield f"Desk: a bar of {report['name']}", self._page(f"/?{wanted}")

    def each(self) -> Iterator[tuple[str, Call]]:
        """Those that write come last."""
        desk, rest, page = self._desk, self._rest, self._page
        today = datetime.now(UTC).date()
        year = f"from={today - timedelta(days=363)}"
        untouched = [each["id"] for each in desk.get("analyst", "items/?tracker=LateTrade&queue=Open")["results"]]
        yield from ((f"REST: {name}", rest(f"/api/v1/items/?{query}")) for name, query in _LISTS.items())
        yield "REST: first 50, for one who sees little", rest("/api/v1/items/", "guest")
        yield "REST: a common word, for one who sees little", rest("/api/v1/items/?q=minutes", "guest")
        yield "REST: queue counts", rest("/api/v1/trackers/")
        yield "REST: an item's context", rest(f"/api/v1/items/{untouched[0]}/context/")
        yield "REST: all reports, 30 days", rest("/api/v1/reports/")
        yield "Socket: connect and get 100 items", self._snapshot
        yield from ((f"Desk: {name}", page(f"/?{query}")) for name, query in _VIEWS.items())
        yield from self._bars()
        yield "Home", page("/home/")
        yield "Inbox", page("/inbox/")
        yield "Reports, 30 days", page("/reports/")
        yield "Reports, a year", page(f"/reports/?{year}")
        yield "Reconciliation, a week", page("/reconciliation/")
        yield "Reconciliation, a year", page(f"/reconciliation/?{year}")
        yield "Status", page("/status/", "admin")
        yield "Metrics", rest("/metrics", "admin")
        yield "A leaver's items", page("/accounts/users/analyst/items/", "admin")
        yield "Admin: items", page("/admin/tracker/item/", "admin")
        yield "Admin: items of a sym", page("/admin/tracker/item/?q=S0000.L", "admin")
        yield "REST: a transition", partial(self._move, iter(untouched[1:]))
        yield "Desk: an item", page(f"/items/{untouched[0]}/")
        post_all(desk, (alerts.body(BATCH, keys=1) for _ in range(REISSUES // BATCH)), 1)
        (noisy,) = desk.get("analyst", "items/?page_size=1")["results"]
        if noisy["issue_count"] != REISSUES:
            raise SystemExit(f"The newest item has {noisy['issue_count']:,} alerts.")
        yield f"Desk: an item with {REISSUES:,} reissues", page(f"/items/{noisy['id']}/")

    def _move(self, untouched: Iterator[int]) -> None:
        self._desk.move("analyst", next(untouched), "Investigate")


def _milliseconds(call: Call) -> float:
    """The median, of fewer calls where they are slow."""
    times: list[float] = []
    while len(times) < LEAST_CALLS or (len(times) < MOST_CALLS and sum(times) < SECONDS_A_CASE):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def _measure(size: int) -> dict[str, float]:
    with Server(role="web") as server, httpx.Client(base_url=server.url, timeout=120) as client:
        desk = Desk(server)
        tallied = int(server.python(f"from benchmarks import year; year.fill({size})"))
        print(f"{size:,} items were tallied at {tallied:,} a second, while they were being written.", flush=True)
        return {name: _milliseconds(call) for name, call in _Calls(desk, client).each()}


def main(sizes: list[int]) -> None:
    results = [_measure(size) for size in sizes]
    print(f"{'Median ms, by items stored':52}", *(f"{size:>10,}" for size in sizes), f"{'Ratio':>8}")
    for name in results[-1]:
        times = [each.get(name, float("nan")) for each in results]
        print(f"{name:52}", *(f"{each:10.1f}" for each in times), f"{times[-1] / times[0]:7.1f}x")


if __name__ == "__main__":
    main(sorted(int(size) for size in sys.argv[1:]) or [10_000, 1_000_000])
