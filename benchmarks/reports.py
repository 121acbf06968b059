"""Tallying a year of work, and reading reports from it: python -m benchmarks.reports [ITEMS]

Nobody can work a year through REST, so the items and their history are written with SQL.
"""

import sys
import time
from datetime import datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

import httpx

from tests.support.desk import Desk
from tests.support.server import Server

REPEATS = 7
ZONE = "Asia/Kolkata"
STORM_SHARE = 5
CHUNK = 50_000

# Of the year's items, a third share 500 keys and alert twice. Nine in ten are closed, and one in ten misses a TTL.
# The storm's items arrive in the last hour, each with a key of its own.
_FILL = """
WITH place AS (
    SELECT tracker_id, min(id) FILTER (WHERE name = 'Open') AS open, min(id) FILTER (WHERE name = 'Closed') AS closed
    FROM tracker_queue WHERE tracker_id = (SELECT audience_ptr_id FROM tracker_tracker WHERE name = 'LateTrade')
    GROUP BY 1
), planned AS (
    SELECT n, place.*, n <= {year} AND mod(n, 3) = 0 AS noisy, n <= {year} AND mod(n, 10) > 0 AS done,
        (SELECT id FROM auth_user WHERE username = (ARRAY['analyst', 'supervisor'])[1 + mod(n, 2)]) AS person,
        CASE WHEN n <= {year} THEN now() - interval '3 days' - interval '362 days' * (1 - n::float / {year})
            ELSE now() - interval '1 hour' * (1 - (n - {year})::float / {storm}) END AS opened,
        interval '1 minute' * (2 + mod(n * 7, 300)) AS waited, interval '1 minute' * mod(n * 13, 3000) AS worked
    FROM place, generate_series({first}::bigint, {last}) n
), item AS (
    INSERT INTO tracker_item (
        id, audience_id, tracker_id, queue_id, closed_from_id, resolution_id, assignee_user_id, overdue, opened_at,
        entered_at, closed_at, last_alert_at, revision, version, severity, head, sym, alertkey, summary, payload
    )
    SELECT n, tracker_id, tracker_id, CASE WHEN done THEN closed ELSE open END,
        CASE WHEN done THEN (SELECT id FROM tracker_queue WHERE name = 'Investigating') END,
        CASE WHEN done THEN (SELECT min(id) FROM tracker_resolution WHERE queue_id = closed) + mod(n / 3, 3) END,
        CASE WHEN done THEN person END, n <= {year} AND NOT done, opened, opened,
        CASE WHEN done THEN opened + waited + worked END, opened, 1, 1, 2 + mod(n, 3), '', 'S' || mod(n, 500),
        CASE WHEN noisy THEN 'KEY' ELSE 'ORD-' || n END, 'A trade was reported late', to_json(repeat('x', 200))
    FROM planned
), counted AS (
    INSERT INTO tracker_queuecount (audience_id, queue_id, delta)
    SELECT tracker_id, CASE WHEN done THEN closed ELSE open END, count(*) FROM planned GROUP BY 1, 2
), entry AS (
    INSERT INTO tracker_entry (item_id, seq, at, user_id, kind, body, digest)
    SELECT n, row_number() OVER (PARTITION BY n ORDER BY step), opened + after, person, kind,
        json_build_object('data', json_build_object('from', queue, 'queue', queue)), ''
    FROM planned, LATERAL (VALUES
        (1, 'created', interval '0', 'Open', true),
        (2, 'reissued', interval '1 minute', 'Open', noisy),
        (3, 'overdue', interval '4 hours', 'Open', n <= {year} AND NOT done),
        (4, 'transitioned', waited, 'Open', done),
        (5, 'transitioned', waited + worked, 'Investigating', done)
    ) steps (step, kind, after, queue, happens) WHERE happens RETURNING item_id, seq
)
INSERT INTO tracker_change (items, seqs)
SELECT array_agg(item_id ORDER BY item_id, seq), array_agg(seq ORDER BY item_id, seq)
FROM entry GROUP BY item_id / 500 ORDER BY item_id / 500
"""

_TALLY = """
import time
from tracker.actions.tallying import catch_up
from tracker.common import sql
for first in range({first}, {last} + 1, {chunk}):
    sql.run({fill!r}.format(year={year}, storm={storm}, first=first, last=min(first + {chunk} - 1, {last})))
started = time.perf_counter()
catch_up(seconds=36_000)
print(time.perf_counter() - started)
sql.run("SELECT setval('tracker_item_id_seq', {last})")
# Nobody is to be notified of this history.
sql.run("DELETE FROM tracker_bookmark")
sql.run("INSERT INTO tracker_bookmark (id, position, since) SELECT 1, max(position), now() FROM tracker_change")
sql.run("VACUUM ANALYZE")
"""


def _milliseconds(client: httpx.Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


def _paths(client: httpx.Client) -> dict[str, str]:
    paths, today = {"Home": "/home/"}, datetime.now(ZoneInfo(ZONE)).date()
    for days in (1, 30, 45, 200, 365):
        paths[f"Reports, {days} days"] = f"/reports/?from={today - timedelta(days=days - 1)}"
    paths["REST: all reports, 30 days"] = "/api/v1/reports/"
    for report in client.get("/api/v1/reports/").json()["reports"]:
        counts = (each for row in report["rows"] for each in row["counts"].values() if each["count"])
        if count := next(counts, None):
            wanted = httpx.QueryParams({"state": "", "snoozed": ""} | count["filter"])
            paths[f"Desk: a bar of {report['name']}"] = f"/?{wanted}"
    return paths


def main(items: int) -> None:
    storm = items // STORM_SHARE
    year = items - storm
    with Server() as server:
        desk = Desk(server)
        cookies = desk.cookies("analyst")
        # So that the worker's own sweep takes no share of what is timed.
        server.stop()
        for name, first, last in ("A year's worked items", 1, year), ("A storm's new items", year + 1, items):
            code = _TALLY.format(fill=_FILL, year=year, storm=storm, first=first, last=last, chunk=CHUNK)
            seconds = float(server.python(code))
            print(
                f"{name}: {last - first + 1:,} tallied in {seconds:.1f} s, {(last - first + 1) / seconds:,.0f} a second"
            )
        server.start()
        with httpx.Client(base_url=server.url, cookies=cookies, timeout=120) as client:
            client.patch(
                "/api/v1/preferences/",
                json={"time_zone": ZONE},
                headers={"Authorization": f"Bearer {desk.tokens['analyst']}"},
            ).raise_for_status()
            print(f"Median ms at {items:,} items")
            for name, path in _paths(client).items():
                print(f"{name:42}{median(_milliseconds(client, path) for _ in range(REPEATS)):10.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
