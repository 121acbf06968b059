"""Starting, idling, and the desk's latency while heavy work runs: python -m benchmarks.running"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, takewhile
from statistics import median, quantiles
from threading import Event

import httpx

from benchmarks import alerts, extracts, usage
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server, wait_for

STARTS, SETTLE_SECONDS, IDLE_SECONDS, LOAD_SECONDS = 3, 10, 20, 10
ITEMS, FACTS, SOURCE_ROWS = 20_000, 1_000_000, 300_000
BATCH, CONNECTIONS, MOST_BATCHES = 500, 16, 600
# The kernel deals connections out among the web processes, so one alone would meet only one of them.
PEOPLE, PAUSE_SECONDS = 8, 0.05

Load = Callable[[Event], str]
"""Works until the event is set, and says how much it got done."""


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def start_and_idle(server: Server) -> None:
    print(f"The first start: {_seconds(server.start):.1f} s", flush=True)
    starts = []
    for _ in range(STARTS):
        server.stop()
        starts.append(_seconds(server.start))
    command = _seconds(lambda: server.run("token", "admin"))
    print(f"A later start: {median(starts):.1f} s. A command: {command:.1f} s", flush=True)
    time.sleep(SETTLE_SECONDS)
    before = usage.cpu_seconds(server).total()
    time.sleep(IDLE_SECONDS)
    after, size = usage.cpu_seconds(server).total(), usage.megabytes(server)
    print(f"Idle: {size:.0f} MB (PSS) and {(after - before) / IDLE_SECONDS:.1%} of one core", flush=True)


def _desk_calls(desk: Desk) -> dict[str, Callable[[], object]]:
    clients = cycle([httpx.Client(base_url=desk.url, cookies=desk.cookies("analyst")) for _ in range(PEOPLE)])
    bearer, untouched = {"Authorization": f"Bearer {desk.tokens['analyst']}"}, count(2)

    def call(method: str, path: str, **sent: object) -> object:
        return next(clients).request(method, path, timeout=60, **sent).raise_for_status()  # type: ignore[arg-type]

    move = {"json": {"transition": "Investigate"}, "headers": bearer}
    return {
        "list": lambda: call("GET", "/"),
        "item": lambda: call("GET", "/items/1/", headers={"X-Requested-With": "fetch"}),
        "transition": lambda: call("POST", f"/api/v1/items/{next(untouched)}/transitions/", **move),
    }


def _latencies(calls: dict[str, Callable[[], object]], goes_on: Callable[[], bool]) -> dict[str, list[float]]:
    taken: dict[str, list[float]] = {name: [] for name in calls}
    while goes_on():
        for name, call in calls.items():
            taken[name].append(_seconds(call) * 1000)
            time.sleep(PAUSE_SECONDS)
    return taken


def _repeating(what: str, work: Callable[[], object]) -> Load:
    def load(stop: Event) -> str:
        taken = []
        while not stop.is_set():
            taken.append(_seconds(work))
        return f"{len(taken)} {what} of {median(taken):.1f} s"

    return load


def _limit_runs(desk: Desk) -> Load:
    """On demand, which unlike a scheduled run shares a web process with the desk."""
    desk.server.python(f"from benchmarks import limits_work; limits_work.prepare({FACTS})")
    url, asked = f"{desk.url}/limits/rest/v1/limitEvaluation/evaluate", {"serverName": "Risk", "cubeName": "Positions"}
    bearer = {"Authorization": f"Bearer {desk.tokens['admin']}"}
    return _repeating("runs", lambda: httpx.post(url, json=asked, headers=bearer, timeout=120).raise_for_status())


def _extracts(desk: Desk) -> Load:
    book = desk.server.folder / "book"
    book.mkdir()
    extracts.write_book(book, SOURCE_ROWS)
    desk.server.run("apply", extracts.EXAMPLE.with_suffix(".yaml"))
    desk.server.run("import_trading", book)
    numbers = count(1)

    def ask() -> None:
        given = {"TradingEntityIds": "BR", "CutOff": 20260101 + next(numbers) % 28}
        parameters = [{"Key": key, "Value": value} for key, value in given.items()]
        body = {"TID": f"run {time.time()}", "InnerBody": {"AdditionalParameters": parameters}}
        desk.post("admin", "Events/Publish", body)

    def statuses() -> list[str]:
        return [each["status"] for each in desk.get("admin", "extract-requests/")["results"]]

    def load(stop: Event) -> str:
        # Several wait at any time, so that the worker goes from one straight to the next.
        while not stop.is_set():
            for _ in range(6 - sum(status != "Done" for status in statuses())):
                ask()
            stop.wait(1)
        done = statuses().count("Done")
        wait_for(lambda: set(statuses()) == {"Done"}, "the extracts to be done")
        return f"{done} extracts"

    return load


def _flood(desk: Desk) -> Load:
    bodies = [alerts.body(BATCH) for _ in range(MOST_BATCHES)]

    def load(stop: Event) -> str:
        waiting: Iterator[bytes] = takewhile(lambda body: not stop.is_set(), bodies)
        stored, seconds = post_all(desk, waiting, CONNECTIONS)
        return f"{stored / seconds:,.0f} alerts/s"

    return load


def _during(load: Load, calls: dict[str, Callable[[], object]]) -> tuple[dict[str, list[float]], str]:
    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(load, stop)
        # The worker takes up to two seconds to notice an extract.
        time.sleep(2)
        end = time.monotonic() + LOAD_SECONDS
        try:
            taken = _latencies(calls, lambda: time.monotonic() < end and not running.done())
        finally:
            stop.set()
        return taken, running.result()


def latency_under_load(desk: Desk) -> None:
    post_all(desk, [alerts.body(BATCH) for _ in range(ITEMS // BATCH)], 2)
    loads = {"an extract": _extracts(desk), "a limit run": _limit_runs(desk), "a batch flood": _flood(desk)}
    calls = _desk_calls(desk)
    for call in [*calls.values()] * PEOPLE * 2:
        call()
    idle, _ = _during(lambda stop: str(stop.wait()), calls)

    def report(during: str, taken: dict[str, list[float]], done: str = "") -> None:
        cells = (
            f"{median(each):5.0f} ({median(each) / median(idle[name]):4.1f}x){quantiles(each, n=10)[8]:6.0f}"
            for name, each in taken.items()
        )
        print(f"{during:16}{'    '.join(cells)}    {done}", flush=True)

    print(f"Milliseconds for {', '.join(calls)}: the median, its ratio to idle, and the 90th percentile")
    report("idle", idle)
    for name, load in loads.items():
        report(name, *_during(load, calls))


def main() -> None:
    server = Server()
    try:
        start_and_idle(server)
        latency_under_load(Desk(server))
    finally:
        server.close()


if __name__ == "__main__":
    main()
