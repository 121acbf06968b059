"""What a reader has asked to be reported on."""

from collections.abc import Mapping
from datetime import datetime

from tracker.access import Access
from tracker.common.errors import NotFound
from tracker.models import Tracker
from tracker.models.reports import Tallied
from tracker.queries.reports.periods import Period, Span
from tracker.queries.reports.shapes import Count
from tracker.queries.reports.tallies import Tallies
from tracker.queries.search import quoted

PARAMETERS = ("from", "to", "tracker")


class Scope:
    def __init__(self, access: Access, given: Mapping[str, str]) -> None:
        self.access, self.period, self.tracker = access, Period.parse(given, access.zone), given.get("tracker", "")
        self.trackers = {each.pk: each for each in access.trackers if self.tracker in ("", each.name)}
        if self.tracker and not self.trackers:
            raise NotFound(f"There is no tracker {self.tracker[:100]!r} that you may see.", code="unknown_tracker")
        self.tallies = Tallies(access, self.trackers)
        self.as_of: datetime | None = Tallied.objects.values_list("as_of", flat=True).first()

    def count(self, number: int, of: Tracker | None = None, **wanted: str) -> Count:
        wanted = {"tracker": of.name if of else self.tracker, **wanted}
        return Count(number, {name: value for name, value in wanted.items() if value})

    def instant(self, at: datetime) -> str:
        """With its offset, so that a link opens the same items for a colleague in another zone."""
        return at.astimezone(self.period.zone).isoformat(timespec="minutes")

    def between(self, field: str, span: Span) -> str:
        return f"{field}>={self.instant(span.start)} {field}<{self.instant(span.end)}"

    def during(self, field: str, span: Span, *conditions: str) -> str:
        """For the fields of search/milestones.py."""
        period = f"{self.instant(span.start)}..{self.instant(span.end)}"
        return f"{field}:{quoted(' '.join([period, *conditions]))}"

    def place(self, tracker: Tracker, name: str) -> str:
        """The label of something on a tracker."""
        return name if self.tracker else f"{tracker.label} · {name}"
