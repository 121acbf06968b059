"""Ingest beside a backup: python -m benchmarks.backup [ITEMS]"""

import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server


def main(items: int = 200_000) -> None:
    with Server() as server, ThreadPoolExecutor() as pool:
        desk = Desk(server)
        count, seconds = post_all(desk, [alerts.body(500) for _ in range(items // 500)], 4)
        print(f"{'ingest alone':40}{count / seconds:8,.0f} alerts/s", flush=True)
        running, count, seconds = pool.submit(server.run, "backup", server.folder / "desk.tar"), 0, 0.0
        while not running.done():
            sent, took = post_all(desk, [alerts.body(500) for _ in range(4)], 4)
            count, seconds = count + sent, seconds + took
        running.result()
        print(f"{'ingest during a backup':40}{count / seconds:8,.0f} alerts/s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
