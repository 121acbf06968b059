"""The alerts behind one count."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple, Self

from tracker.access import Access
from tracker.common import sql
from tracker.common.errors import Invalid, NotFound
from tracker.models import RejectedAlert, Tracker
from tracker.models.ledger import SPAN
from tracker.queries.reconciliation import by_hand, days, spans

FILTERS = ("day", "tracker", "outcome")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)

Key = tuple[datetime, int, int, int]
"""When it was received, its table, its row, and its place in that row."""

_PAGE = f"""
    SELECT page.*, sender, item_id, name, sym, summary, code, detail FROM (
        SELECT at, source, id, place, outcome
        FROM (SELECT %s::timestamptz AS span) chosen, LATERAL ({spans.KEPT}) kept, generate_series(1, alerts) place
        WHERE {{}} AND outcome = ANY(%s) AND (%s OR audience_id = ANY(%s::bigint[]))
            AND (at, source, id, place) < (%s, %s, %s, %s)
        ORDER BY at DESC, source DESC, id DESC, place DESC LIMIT %s
    ) page, LATERAL (
        SELECT sender, item_id, said ->> 'id', said ->> 'sym', said ->> 'summary', NULL, NULL FROM (
            SELECT sender, item_id, body::json FROM tracker_alert WHERE source = 1 AND id = page.id
            UNION ALL
            SELECT sender, (SELECT item_id FROM tracker_release WHERE alert_id = id), body::json
            FROM tracker_suppressedalert WHERE source = 2 AND id = page.id
        ) whole (sender, item_id, said)
        UNION ALL
        SELECT sender, items[place], names[place], sym, summary, NULL, NULL
        FROM tracker_trace trace LEFT JOIN tracker_item item
            ON item.id = items[place] AND item.audience_id = trace.audience_id
        WHERE source = 3 AND trace.id = page.id
        UNION ALL
        SELECT sender, NULL, NULL, NULL, NULL, code, detail FROM tracker_rejectedalert WHERE source = 4 AND id = page.id
    ) said (sender, item_id, name, sym, summary, code, detail)
    ORDER BY at DESC, source DESC, id DESC, place DESC
"""


class Count(NamedTuple):
    day: date
    tracker: Tracker | None
    outcome: str

    @classmethod
    def parse(cls, access: Access, given: Mapping[str, str]) -> Self:
        if (outcome := given.get("outcome") or spans.RECEIVED) not in days.COUNTS:
            raise Invalid(f"outcome is one of {', '.join(days.COUNTS)}.", code="invalid_filter")
        tracker = days.visible_tracker(access, given["tracker"]) if given.get("tracker") else None
        return cls(days.read_day(given.get("day", ""), "day"), tracker, outcome)


def page(access: Access, count: Count, size: int, cursor: str | None) -> tuple[list[dict[str, Any]], str | None]:
    """Newest first, with the cursor to the next page."""
    start, end = days.start_of(count.day), days.start_of(count.day + timedelta(days=1))
    before = _read_cursor(cursor) if cursor else (end, 0, 0, 0)
    if count.outcome == by_hand.BY_HAND:
        rows = by_hand.newest(access, count.tracker.pk if count.tracker else 0, start, end, before, size + 1)
    else:
        rows = _newest(access, count, start, end, before, size + 1)
    onward = _write_cursor(rows[size - 1][:4]) if len(rows) > size else None
    return [_row(access, row) for row in rows[:size]], onward


def _newest(access: Access, count: Count, start: datetime, end: datetime, before: Key, most: int) -> list[Any]:
    bounds = [start + n * SPAN for n in range((end - start) // SPAN + 1)]
    outcomes = list(spans.OUTCOMES) if count.outcome == spans.RECEIVED else [count.outcome]
    known = access.catalog.trackers
    whose = f"tracker_id = {count.tracker.pk:d}" if count.tracker else f"tracker_id <> ALL('{sql.array(known)}')"
    sight = access.unrestricted, sql.array(access.audiences)
    rows: list[Any] = []
    with spans.reading():
        # The counts say where to look, so a rare outcome costs no search of the whole day.
        holding = {
            bounds[place]
            for place, tracker_id, audience_id, outcome, _ in spans.unsafe_counts(bounds)
            if outcome in outcomes and known.get(tracker_id) == count.tracker and access.sees(audience_id)
        }
        for span in sorted(holding, reverse=True):
            if span <= before[0] and len(rows) < most:
                rows += sql.run(_PAGE.format(whose), span, outcomes, *sight, *before, most - len(rows))
    return rows


def _row(access: Access, row: tuple[Any, ...]) -> dict[str, Any]:
    at, _, pk, _, outcome, sender, item, name, sym, summary, code, detail = row
    said = {"received_at": at, "outcome": outcome, "sender": sender, "item": item, "sender_id": name}
    # Anyone with a token can address anything to a tracker, and the cause may quote it.
    private = {"detail": detail, "rejected_alert": pk} if code and access.unrestricted else {}
    return {**said, "sym": sym, "summary": summary, "code": code, "detail": None, "rejected_alert": None, **private}


def _write_cursor(key: Key) -> str:
    return "-".join(map(str, [(key[0] - _EPOCH) // _MICROSECOND, *key[1:]]))


def _read_cursor(text: str) -> Key:
    if not re.fullmatch(r"[0-9]{1,17}(-[0-9]{1,18}){3}", text):
        raise Invalid("cursor is that of an earlier answer.", code="invalid_cursor")
    microseconds, source, pk, place = map(int, text.split("-"))
    return _EPOCH + microseconds * _MICROSECOND, source, pk, place


def rejected_bytes(access: Access, pk: int) -> bytes:
    access.require_unrestricted()
    if (raw := RejectedAlert.objects.filter(pk=pk).values_list("raw", flat=True).first()) is None:
        raise NotFound(f"There is no rejected alert {pk}.")
    return bytes(raw)
