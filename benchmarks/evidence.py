"""Sealing and evidence packs: python -m benchmarks.evidence [ITEMS]"""

import sys
import time

import httpx

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

NOISY = 20_000
_TIMED = """
import resource, time
from django.db import transaction
from tracker.actions.sealing import seal
from tracker.common import sql
from tracker.common.actor import Actor

def timed(name, job):
    started, cpu = time.perf_counter(), time.process_time()
    result = job()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(f"{name:40}{seconds:8.2f} s, {cpu:.2f} s of it in Python, {megabytes} MB, {result}")

actor = Actor.system("benchmark")
seal(actor)
timed("seal, no change", lambda: f"{seal(actor)} seals")
# The worker has been sealing all along, so its seals are set aside for this.
with transaction.atomic():
    sql.run("SET LOCAL session_replication_role = replica")
    sql.run("DELETE FROM tracker_seal")
    timed("seal, all", lambda: f"{seal(actor)} seals")
    transaction.set_rollback(True)
"""


def download(desk: Desk, name: str, item: int) -> None:
    started, headers = time.perf_counter(), {"Authorization": f"Bearer {desk.tokens['analyst']}"}
    answer = httpx.get(f"{desk.url}/api/v1/items/{item}/evidence/", headers=headers, timeout=300).raise_for_status()
    print(f"{name:40}{time.perf_counter() - started:8.2f} s, {len(answer.content):,} bytes")


def main(items: int = 1_000_000) -> None:
    with Server() as server:
        desk = Desk(server)
        for _ in range(items // 50_000):
            post_all(desk, [alerts.body(500) for _ in range(100)], 8)
        print(server.python(_TIMED), flush=True)
        for name in "pack, first", "pack, one alert":
            download(desk, name, items // 2)
        for _ in range(NOISY // 5000):
            desk.post("feed", "alerts/", [{"tracker": "LateTrade", "sym": "NOISY"}] * 5000)
        download(desk, f"pack, {NOISY:,} alerts", desk.alert("NOISY", alertkey=""))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
