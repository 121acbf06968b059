"""What routing and suppression cost, beside the same alerts with no rule: python -m benchmarks.rules [RUNS]"""

import sys
import time
from datetime import UTC, datetime, timedelta
from statistics import median

import httpx

from benchmarks import alerts
from tests.support.desk import Desk
from tests.support.server import Server

BATCH = 1000
SINGLES = 50
_ROUTES = [
    {"name": "Very late", "condition": "payload.minutes_late>60", "assignee_user": "supervisor", "severity": "high"},
    {"name": "Large", "condition": "payload.quantity>=30000 and payload.side:Buy", "tags": ["large"]},
    {"name": "The rest", "condition": "payload.venue:XLON", "assignee_group": "analysts"},
]


def main(runs: int = 9) -> None:
    with Server() as server:
        desk = Desk(server)
        feed, admin = (
            httpx.Client(base_url=f"{desk.url}/api/v1/", headers={"Authorization": f"Bearer {token}"}, timeout=300)
            for token in (desk.tokens["feed"], server.run("token", "admin").stdout.strip())
        )
        times: dict[str, list[float]] = {}

        def post(name: str, client: httpx.Client, route: str, body: bytes) -> None:
            started = time.perf_counter()
            client.post(route, content=body).raise_for_status()
            times.setdefault(name, []).append((time.perf_counter() - started) * 1000)

        def send(rules: str) -> None:
            post(f"{BATCH:,} alerts, {rules}", feed, "alerts/", alerts.body(BATCH))
            for _ in range(SINGLES):
                post(f"One alert, {rules}", feed, "alerts/", alerts.body(1))

        def make(route: str, rule: dict[str, object]) -> str:
            return f"{route}{admin.post(route, json={'tracker': 'LateTrade', **rule}).raise_for_status().json()['id']}/"

        # The three take turns, so that each meets a table of much the same size.
        for run in range(runs):
            send("no rule")
            made = [make("routing-rules/", rule) for rule in _ROUTES]
            send("each routed, by 3 rules")
            for route in made:
                admin.delete(route).raise_for_status()
            end = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
            rule = make("suppressions/", {"name": str(run), "condition": "late", "reason": "Timing.", "ends_at": end})
            send("each suppressed")
            post(
                "Preview a condition",
                admin,
                "rule-previews/",
                b'{"tracker": "LateTrade", "condition": "payload.side:Buy"}',
            )
            admin.post(f"{rule}end/").raise_for_status()
            post("Release 1,000", admin, f"{rule}release/", b"")
        for name, each in sorted(times.items()):
            print(f"{name:42}{median(each):10,.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
