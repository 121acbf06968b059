"""Alerts stored each second, through REST: python -m benchmarks.ingest"""

from statistics import median

from benchmarks import alerts, usage
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

RUNS = 3
CONNECTIONS = 16
# Alerts in a request, requests in a run, and how many keys they repeat on.
CASES = {
    "single, new": (1, 8000, None),
    "single, repeating 1,000 keys": (1, 8000, 1000),
    "batches of 500, new": (500, 160, None),
    "batches of 500, repeating 1,000 keys": (500, 160, 1000),
}
_STORED = """
from django.db import connection
from django.db.models import Sum
cursor = connection.cursor()
cursor.execute("SELECT current_setting('fsync'), current_setting('synchronous_commit')")
print(*cursor.fetchone(), Alert.objects.count(), Item.objects.aggregate(alerts=Sum("issue_count"))["alerts"])
"""


def main() -> None:
    with Server() as server:
        desk = Desk(server)
        acknowledged, _ = post_all(desk, [alerts.body(1) for _ in range(500)], CONNECTIONS)
        for name, (size, requests, keys) in CASES.items():
            rates, before = [], usage.cpu_seconds(server)
            for _ in range(RUNS):
                count, seconds = post_all(desk, [alerts.body(size, keys) for _ in range(requests)], CONNECTIONS)
                acknowledged += count
                rates.append(count / seconds)
            used, sent = usage.cpu_seconds(server) - before, RUNS * requests * size
            costs = ", ".join(f"{each} {used[each] / sent * 1e6:,.0f}" for each in ("postgres", "web", "worker"))
            spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
            print(f"{name:40}{median(rates):8,.0f} alerts/s ({spread}). CPU, in µs an alert: {costs}", flush=True)
        if (found := server.python(_STORED)) != f"on on {acknowledged} {acknowledged}":
            raise SystemExit(f"Expected fsync, synchronous commits and {acknowledged} alerts, but found: {found}")
        print(f"All {acknowledged:,} acknowledged alerts are stored and counted, with fsync on.")


if __name__ == "__main__":
    main()
