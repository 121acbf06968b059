"""What has happened to a request: its item's history and the vendor's events, as one list."""

from typing import NamedTuple

from dcr.models import Request
from dcr.queries.requests import Row, visible_events
from tracker.public.items import Access, activity

MOST = 100


class Timeline(NamedTuple):
    steps: list[Row]
    """Oldest first. Each has `at`, and either `entry` or `event`."""
    is_cut: bool


def of(access: Access, request: Request) -> Timeline:
    entries = activity(access, request.item, MOST + 1)
    events = visible_events(access, {"clientRequestId": request.client_id})[: MOST + 1]
    # Of those at one instant, an event comes before what it caused.
    steps: list[Row] = [{"at": each.received_at, "event": each} for each in reversed(events)]
    steps += [{"at": each["at"], "entry": each} for each in reversed(entries)]
    steps.sort(key=lambda step: step["at"])
    return Timeline(steps[-MOST:], len(steps) > MOST)
