"""The work that both are given, and how it is timed."""

import json
import time
from collections.abc import Callable, Iterable
from itertools import count
from statistics import median
from typing import Any, Protocol

from benchmarks import alerts
from benchmarks.load import Target, post_to

RUNS = 3
CALLS = 9
CONNECTIONS = 16
KEYS = 1000
GROUP = 500
Alert = dict[str, Any]


class Contender(Protocol):
    single: Target
    webhook: Target
    singles_a_run: int
    groups_a_run: int

    def in_own_words(self, alert: Alert) -> Alert: ...

    def alerts_stored(self) -> int: ...

    def fill(self, items: int) -> None:
        """To this many open items, vacuumed."""

    def first_page(self) -> list[Any]: ...

    def search(self, text: str) -> list[Any]: ...

    def move(self, item: Any) -> None: ...


def alert(key: int | None = None) -> Alert:
    """The summary names the order, since that is where Alerta searches. A key keeps its severity."""
    made: Alert = alerts.alert(key)
    made["summary"] += f", {made['alertkey']}"
    return made if key is None else made | {"severity": "high"}


def _group() -> bytes:
    """As Alertmanager sends alerts that have just begun to fire."""
    firing = [
        {
            "status": "firing",
            "fingerprint": each["id"],
            "startsAt": "2026-01-05T08:00:00Z",
            "endsAt": "0001-01-01T00:00:00Z",
            "generatorURL": "http://localhost:9090/graph",
            "labels": {
                "alertname": each["alertkey"],
                "instance": each["sym"],
                "severity": "major",
                "desk": each["payload"]["desk"],
                "venue": each["payload"]["venue"],
            },
            "annotations": {"summary": each["summary"]},
        }
        for each in (alert() for _ in range(GROUP))
    ]
    return json.dumps({"version": "4", "status": "firing", "alerts": firing}).encode()


def rates(contender: Contender) -> dict[str, float]:
    """Alerts a second. It fails unless exactly those that were acknowledged are stored."""
    acknowledged = 0

    def rate(target: Target, bodies: list[bytes], connections: int = CONNECTIONS) -> float:
        nonlocal acknowledged
        number, seconds = post_to(target, bodies, connections)
        acknowledged += number
        return number / seconds

    def singles(keys: Iterable[int | None]) -> float:
        return rate(contender.single, [json.dumps(contender.in_own_words(alert(key))).encode() for key in keys])

    # This warms it up, and makes the items that repeats fall on: Alerta fails some of the alerts that race to make one.
    singles(range(KEYS))
    many = range(contender.singles_a_run)
    runs: dict[str, Callable[[], float]] = {
        "single alerts, new": lambda: singles(None for _ in many),
        "single alerts, repeated": lambda: singles(number % KEYS for number in many),
        f"Alertmanager, {GROUP} a request": lambda: rate(
            contender.webhook, [_group() for _ in range(contender.groups_a_run)]
        ),
    }
    found = {name: median(run() for _ in range(RUNS)) for name, run in runs.items()}
    if (stored := contender.alerts_stored()) != acknowledged:
        raise SystemExit(f"{acknowledged:,} alerts were acknowledged, but {stored:,} are stored.")
    return found


def waits(contender: Contender, items: int) -> dict[str, float]:
    """Milliseconds for a call, with so many items stored."""
    contender.fill(items)
    page, turn = contender.first_page(), count()
    calls: dict[str, tuple[Callable[[], list[Any] | None], int | None]] = {
        "first page": (contender.first_page, 50),
        "search, one order": (lambda: contender.search("KEY-777"), 1),
        "search, a common word": (lambda: contender.search("minutes"), 50),
        "search, an absent word": (lambda: contender.search("zanzibar"), 0),
        "one transition": (lambda: contender.move(page[next(turn)]["id"]), None),
    }

    def timed(name: str) -> float:
        call, expected = calls[name]
        started = time.perf_counter()
        rows = call()
        taken = time.perf_counter() - started
        if rows is not None and len(rows) != expected:
            raise SystemExit(f"{name}: expected {expected} rows, but got {len(rows)}.")
        return taken * 1000

    return {name: median(timed(name) for _ in range(CALLS)) for name in calls}
