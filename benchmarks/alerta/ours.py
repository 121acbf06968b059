"""Action Tracker, as `up` starts it."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx

from benchmarks.alerta import work
from benchmarks.load import Target, post_to
from tests.support.desk import Desk
from tests.support.server import Server

_BATCH = 1000


class ActionTracker:
    singles_a_run, groups_a_run = 8000, 96

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.single = Target.alerts_of(desk)
        self.webhook = self.single._replace(route="trackers/LateTrade/alertmanager/")
        bearer = {"Authorization": f"Bearer {desk.tokens['analyst']}"}
        self._http = httpx.Client(base_url=f"{desk.url}/api/v1/", headers=bearer, timeout=120)

    def in_own_words(self, alert: work.Alert) -> work.Alert:
        return alert

    def alerts_stored(self) -> int:
        return int(self._desk.server.python("print(Alert.objects.count())"))

    def fill(self, items: int) -> None:
        missing = items - int(self._desk.server.python("print(Item.objects.count())"))
        sizes = (min(_BATCH, missing - start) for start in range(0, missing, _BATCH))
        post_to(self.single, (json.dumps([work.alert() for _ in range(size)]).encode() for size in sizes), 4)
        self._desk.server.python("from django.db import connection; connection.cursor().execute('VACUUM ANALYZE')")

    def first_page(self) -> list[Any]:
        return self._list(state="open")

    def search(self, text: str) -> list[Any]:
        return self._list(q=text)

    def move(self, item: Any) -> None:
        self._http.post(f"items/{item}/transitions/", json={"transition": "Investigate"}).raise_for_status()

    def _list(self, **filters: str) -> list[Any]:
        return self._http.get("items/", params=filters).raise_for_status().json()["results"]


@contextmanager
def running() -> Iterator[ActionTracker]:
    with Server() as server, closing(Desk(server)) as desk:
        yield ActionTracker(desk)
