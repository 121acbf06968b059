"""From sending an alert to its arrival on each socket: python -m benchmarks.live"""

import asyncio
import json
import time
from statistics import quantiles

import uvloop
from websockets.asyncio.client import connect

from benchmarks import alerts
from benchmarks.load import Sender, Target
from tests.support.desk import Desk
from tests.support.server import Server

VIEWERS, FILTERS, RATE, SECONDS, SENDERS = 200, 20, 200, 15, 8
ALERTS = RATE * SECONDS


class Viewer:
    def __init__(self, sym: str) -> None:
        self.sym = sym
        self.revisions: dict[int, int] = {}
        self.delays: dict[int, float] = {}

    async def watch(self, desk: Desk, ready: asyncio.Barrier) -> None:
        url, bearer = desk.url.replace("http", "ws") + "/ws/v1/items/", f"Bearer {desk.tokens['analyst']}"
        async with connect(url, additional_headers={"Authorization": bearer}, proxy=None) as ws:
            await ws.send(json.dumps({"type": "subscribe", "filter": {"sym": self.sym, "state": "open"}}))
            await ws.recv()
            await ready.wait()
            async for frame in ws:
                change = json.loads(frame)
                for item in change["items"]:
                    self.revisions[item["id"]] = item["revision"]
                    self.delays.setdefault(item["id"], time.monotonic() - float(item["summary"]))
                for item_id in change["removed"]:
                    del self.revisions[item_id]


async def _send(desk: Desk, first: int, ready: asyncio.Barrier) -> None:
    async with Sender(Target.alerts_of(desk)) as sender:
        await ready.wait()
        start = time.monotonic()
        for number in range(first, ALERTS, SENDERS):
            # Timed from when it was due, so a server that holds its senders back gains nothing.
            due = start + number / RATE
            await asyncio.sleep(due - time.monotonic())
            await sender.post(json.dumps(alerts.alert(sym=f"F{number % FILTERS}", summary=str(due))).encode())


async def _work(desk: Desk, viewers: list[Viewer], ready: asyncio.Barrier) -> None:
    """Moves and closes one item of each filter, so that rows also change and leave."""
    await ready.wait()
    for viewer in viewers[:FILTERS]:
        await asyncio.sleep(ALERTS / RATE / FILTERS / 2)
        while not viewer.revisions:
            await asyncio.sleep(0.05)
        await asyncio.to_thread(desk.finish, min(viewer.revisions))


def _stored(desk: Desk, sym: str) -> dict[int, int]:
    items = desk.get("analyst", f"items/?sym={sym}&state=open&page_size=200")["results"]
    return {item["id"]: item["revision"] for item in items}


async def _measure(desk: Desk) -> list[float]:
    ready = asyncio.Barrier(VIEWERS + SENDERS + 1)
    viewers = [Viewer(f"F{number % FILTERS}") for number in range(VIEWERS)]
    async with asyncio.TaskGroup() as group:
        watching = [group.create_task(viewer.watch(desk, ready)) for viewer in viewers]
        await asyncio.gather(_work(desk, viewers, ready), *(_send(desk, first, ready) for first in range(SENDERS)))
        await asyncio.sleep(2)
        for task in watching:
            task.cancel()
    stored = {viewer.sym: _stored(desk, viewer.sym) for viewer in viewers[:FILTERS]}
    if wrong := sum(each.revisions != stored[each.sym] or len(each.delays) != ALERTS // FILTERS for each in viewers):
        raise SystemExit(f"{wrong} views missed a row, or did not end as the items are stored.")
    return [delay for viewer in viewers for delay in viewer.delays.values()]


def main() -> None:
    with Server() as server:
        delays = uvloop.run(_measure(Desk(server)))
    cuts = quantiles(delays, n=100)
    print(f"{VIEWERS} viewers on {FILTERS} filters, {RATE} alerts/s.")
    print(f"All {len(delays):,} rows arrived, and every view ended true.")
    print(
        f"Half within {cuts[49] * 1000:.0f} ms, 99% within {cuts[98] * 1000:.0f} ms, all {max(delays) * 1000:.0f} ms."
    )


if __name__ == "__main__":
    main()
