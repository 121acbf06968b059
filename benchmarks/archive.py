"""Following the feed, and end of day beside an archive of 200,000 items: python -m benchmarks.archive"""

import time

import httpx

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

ITEMS = 200_000
# Closing them through REST would take longer than all the rest. This leaves the same rows, opened over 30 days.
_CLOSE = """
from django.db import transaction
from tracker.actions.journal import Journal
from tracker.common import sql
from tracker.common.actor import Actor
closed, last = Queue.objects.get(tracker__name="LateTrade", name="Closed"), 0
data = {"transition": "Close", "from": "Open", "to": "Closed", "resolution": None}
while items := list(Item.objects.filter(pk__gt=last).only("revision", "version", "head").order_by("pk")[:5000]):
    with transaction.atomic():
        journal, last = Journal(), items[-1].pk
        for item in items:
            journal.append(item, "transitioned", Actor.system("benchmark"), data)
        journal.write()
        sql.run(
            "UPDATE tracker_item item SET queue_id = %s, closed_at = now(), revision = revision + 1, "
            "opened_at = now() - (200000 - item.id) * interval '13 s', head = decode(new.head, 'hex') "
            "FROM unnest(%s::bigint[], %s::text[]) new (id, head) WHERE item.id = new.id",
            closed.pk, sql.array(item.pk for item in items), sql.array(item.head.hex() for item in items),
        )
"""
_RUN = """
import resource, time
from tracker.actions import archive
from tracker.common.actor import Actor
started = time.perf_counter()
run = archive.run_now(Actor.system("benchmark"))
assert not run.error, run.error
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(f"{time.perf_counter() - started:8.2f} s, wrote {run.written:,} of {run.held:,}, in {megabytes} MB")
"""


def follow(desk: Desk, role: str) -> None:
    entries, requests, started = 0, 0, time.perf_counter()
    url = f"{desk.url}/api/v1/changes/?page_size=1000"
    with httpx.Client(headers={"Authorization": f"Bearer {desk.tokens[role]}"}, timeout=30) as client:
        while url:
            page = client.get(url).json()
            entries, requests, url = entries + len(page["results"]), requests + 1, page["next"]
    seconds = time.perf_counter() - started
    print(
        f"{f'feed, {entries:,} visible':40}{ITEMS / seconds:8,.0f} entries/s, {seconds / requests * 1000:.0f} ms a page"
    )


def main() -> None:
    with Server() as server:
        desk = Desk(server)
        count, seconds = post_all(desk, [alerts.body(500) for _ in range(ITEMS // 500)], 16)
        print(f"{'ingest':40}{count / seconds:8,.0f} alerts/s", flush=True)
        follow(desk, "auditor")
        follow(desk, "feed")

        def end_of_day(name: str) -> None:
            print(f"{f'end of day, {name}':40}{server.python(_RUN)}", flush=True)

        server.python(_CLOSE)
        server.run("end_of_day")
        end_of_day("no change")
        for _ in range(100):
            desk.finish(desk.alert("VOD.L"))
        end_of_day("100 more")
        desk.post("analyst", f"items/{ITEMS // 2}/comments/", {"text": "One more thing."})
        end_of_day("one old item changed")


if __name__ == "__main__":
    main()
