"""The queues that an item has been through."""

from datetime import datetime
from typing import NamedTuple

from tracker.access import Access
from tracker.models import Item, Kind
from tracker.models.history import ACTIVITY
from tracker.queries.history import Row, entry_rows

MOST_STEPS = 200


class Step(NamedTuple):
    """It has the names of its own day, which the workflow may no longer use."""

    number: int
    source: str | None
    target: str
    transition: str | None
    actor: str
    description: str
    at: datetime


def trail(access: Access, item: Item) -> list[Step]:
    """The item's arrival, numbered 0, and its latest moves, oldest first."""
    entries = access.entries().filter(item=item)
    moves = entries.filter(ACTIVITY, kind__in=[Kind.TRANSITIONED, Kind.REOPENED])
    latest = list(moves.order_by("-seq")[:MOST_STEPS])
    earlier = moves.filter(seq__lt=latest[-1].seq).count() if latest else 0
    arrival, *rows = entry_rows([entries.get(seq=1), *reversed(latest)])
    return [_step(0, arrival), *(_step(number, row) for number, row in enumerate(rows, earlier + 1))]


def _step(number: int, row: Row) -> Step:
    data = row["data"]
    target = data["to"] if number else data["queue"]
    return Step(number, data.get("from"), target, data.get("transition"), row["actor"], row["description"], row["at"])
