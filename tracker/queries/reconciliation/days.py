"""The lines of the reconciliation: one for each tracker and business day."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple, Self

from django.http import FileResponse

from tracker.access import Access
from tracker.common import schedules
from tracker.common.errors import Invalid, NotFound
from tracker.common.tables.writing import table_download
from tracker.models import Tracker
from tracker.models.ledger import Uncounted, span_of
from tracker.queries.reconciliation import by_hand, spans
from tracker.queries.reconciliation.by_hand import BY_HAND
from tracker.queries.reconciliation.spans import OUTCOMES, RECEIVED

FILTERS = ("from", "to", "tracker")
COUNTS = (RECEIVED, *OUTCOMES, BY_HAND)
MOST_DAYS = 366
_NOT_KEPT_EARLIER = (RECEIVED, "resent", "resolved")
_DAY = timedelta(days=1)


class Scope(NamedTuple):
    first: date
    last: date
    tracker: Tracker | None = None

    @classmethod
    def parse(cls, access: Access, given: Mapping[str, str]) -> Self:
        last = read_day(given["to"], "to") if given.get("to") else schedules.today()
        first = read_day(given["from"], "from") if given.get("from") else last - 6 * _DAY
        if not 0 <= (last - first).days < MOST_DAYS:
            raise Invalid(
                f"From comes no later than to, and they span at most {MOST_DAYS} days.", code="invalid_filter"
            )
        return cls(first, last, visible_tracker(access, given["tracker"]) if given.get("tracker") else None)


class Line(NamedTuple):
    day: date
    tracker: Tracker | None
    """None for rejections that name no known tracker."""
    counts: dict[str, int | None]
    """By the names of COUNTS. None is not known."""

    @property
    def difference(self) -> int | None:
        """How many were received and have no outcome."""
        received = self.counts[RECEIVED]
        return None if received is None else received - sum(self.counts[each] or 0 for each in OUTCOMES)

    @property
    def row(self) -> dict[str, Any]:
        balanced = None if self.difference is None else self.difference == 0
        named = {"day": self.day, "tracker": self.tracker.name if self.tracker else None}
        return {**named, **self.counts, "difference": self.difference, "balanced": balanced}


def read_day(text: str, name: str) -> date:
    try:
        if 1970 < (day := date.fromisoformat(text)).year < 9000:
            return day
    except ValueError:
        pass
    raise Invalid(f"{name} is a date like 2027-01-31.", code="invalid_filter")


def visible_tracker(access: Access, name: str) -> Tracker:
    if found := next((each for each in access.trackers if each.name == name), None):
        return found
    raise NotFound(f"There is no tracker {name[:100]!r} that you may see.", code="unknown_tracker")


def start_of(day: date) -> datetime:
    return span_of(datetime.combine(day, time(), schedules.zone_named()).astimezone(UTC))


def uncounted_until() -> datetime | None:
    return Uncounted.objects.values_list("until", flat=True).first()


def lines(access: Access, scope: Scope) -> list[Line]:
    """Newest first. A tracker has no line for a day on which it got nothing."""
    bounds = [start_of(scope.first + n * _DAY) for n in range((scope.last - scope.first).days + 2)]
    with spans.reading():
        counts, until = spans.unsafe_counts(bounds) + by_hand.unsafe_counts(bounds), uncounted_until()
    trackers, sees = access.catalog.trackers, cache(access.sees)
    sums: dict[tuple[int, int], dict[str, Any]] = defaultdict(lambda: dict.fromkeys(COUNTS, 0))
    for place, tracker_id, audience_id, outcome, alerts in counts:
        if sees(audience_id) and (scope.tracker is None or scope.tracker.pk == tracker_id):
            sums[place, tracker_id if tracker_id in trackers else 0][outcome] += alerts
    ranks = {pk: (bool(each.builtin), each.label.casefold()) for pk, each in trackers.items()} | {0: (2, "")}
    found = []
    for place, pk in sorted(sums, key=lambda key: (-key[0], ranks[key[1]])):
        unknown = dict.fromkeys(_NOT_KEPT_EARLIER if until and bounds[place] < until else ())
        found.append(Line(scope.first + place * _DAY, trackers.get(pk), sums[place, pk] | unknown))
    return found


def download(access: Access, scope: Scope, kind: str) -> FileResponse:
    header = ["day", "tracker", *COUNTS, "difference", "balanced"]
    rows = [list(line.row.values()) for line in lines(access, scope)]
    return table_download(f"reconciliation-{scope.first}-{scope.last}", kind, header, rows)
