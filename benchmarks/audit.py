"""The configuration history and the access report: python -m benchmarks.audit [USERS]"""

import statistics
import sys
import time

import httpx

from tests.support.desk import Desk
from tests.support.server import Server

_FILL = """
from tracker.common.actor import Actor
from tracker.common.attribution import acting
groups = list(Group.objects.all())
for number in range({users}):
    with acting(Actor.system("benchmark")):
        User.objects.create(username=f"user{{number}}").groups.add(groups[number % len(groups)])
"""
_PAGES = ("", "?q=user7", "?area=grants", "access/grants/", "access/restrictions/", "access/people/")


def main(users: int = 5_000) -> None:
    with Server() as server:
        desk = Desk(server)
        server.python(_FILL.format(users=users))
        with httpx.Client(base_url=desk.url, cookies=desk.cookies("admin"), timeout=60) as client:
            for page in _PAGES:
                took = []
                for _ in range(5):
                    started = time.perf_counter()
                    client.get(f"/audit/{page}").raise_for_status()
                    took.append(time.perf_counter() - started)
                print(f"/audit/{page:33}{statistics.median(took) * 1000:8.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
