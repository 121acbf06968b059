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


async def _view(desk: Desk, sym: str, ready: asyncio.Barrier) -> list[float]:
    bearer = {"Authorization": f"Bearer {desk.tokens['analyst']}"}
    async with connect(desk.url.replace("http", "ws") + "/ws/v1/items/", additional_headers=bearer, proxy=None) as ws:
        await ws.send(json.dumps({"type": "subscribe", "filter": {"sym": sym, "state": "open"}}))
        await ws.recv()
        await ready.wait()
        delays: dict[int, float] = {}
        while len(delays) < ALERTS // FILTERS:
            for item in json.loads(await asyncio.wait_for(ws.recv(), 10))["items"]:
                delays[item["id"]] = time.monotonic() - float(item["summary"])
        return list(delays.values())


async def _send(desk: Desk, first: int, ready: asyncio.Barrier) -> list[float]:
    async with Sender(Target.alerts_of(desk)) as sender:
        await ready.wait()
        start = time.monotonic()
        for number in range(first, ALERTS, SENDERS):
            # Timed from when it was due, so a server that holds its senders back gains nothing.
            due = start + number / RATE
            await asyncio.sleep(due - time.monotonic())
            await sender.post(json.dumps(alerts.alert(sym=f"F{number % FILTERS}", summary=str(due))).encode())
    return []


async def _measure(desk: Desk) -> list[float]:
    ready = asyncio.Barrier(VIEWERS + SENDERS)
    viewers = (_view(desk, f"F{number % FILTERS}", ready) for number in range(VIEWERS))
    senders = (_send(desk, number, ready) for number in range(SENDERS))
    return [delay for delays in await asyncio.gather(*viewers, *senders) for delay in delays]


def main() -> None:
    with Server() as server:
        delays = uvloop.run(_measure(Desk(server)))
    cuts = quantiles(delays, n=100)
    print(f"{VIEWERS} viewers on {FILTERS} filters, {RATE} alerts/s: all {len(delays):,} rows arrived.")
    print(
        f"Half within {cuts[49] * 1000:.0f} ms, 99% within {cuts[98] * 1000:.0f} ms, all {max(delays) * 1000:.0f} ms."
    )


if __name__ == "__main__":
    main()
