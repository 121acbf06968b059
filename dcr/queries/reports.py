"""Requests counted by stage and age, measured by country, and written out as a table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import Aggregate, Count, DurationField, F, Min, Q, QuerySet

from dcr.models import Status
from dcr.models.requests import REPLACED, WITHDRAWN
from dcr.queries.filters import AGES
from dcr.queries.requests import Row, visible
from dcr.stages import Role
from tracker.common.errors import TooLarge
from tracker.public.items import Access

REPORT_FILTERS = ("closed_from", "closed_to", "type", "country", "route")
MOST_EXPORTED = {"csv": 200_000, "xlsx": 10_000}

_EXPORTED = {
    "request": "pk",
    "status": "status",
    "type": "type",
    "country": "country",
    "entity": "entity",
    "name": "label",
    "route": "route",
    "request_client_id": "client_id",
    "requester": "requester",
    "requested_at": "requested_at",
    "closed_at": "closed_at",
    "decided_by": "decider",
    "reason": "reason",
}
EXPORT_HEADER = (*_EXPORTED, "stage", "attribute", "old", "new")

_APPROVED = Q(status=Status.APPROVED)
_WITHDRAWN = Q(reason__in=(WITHDRAWN, REPLACED))
_REJECTED = Q(status=Status.REJECTED) & ~_WITHDRAWN


class _Turnaround(Aggregate):
    """The time from entry to decision that this share of requests kept within."""

    template = "percentile_cont(%(share)s) WITHIN GROUP (ORDER BY %(expressions)s)"

    def __init__(self, share: float) -> None:
        taken = F("closed_at") - F("requested_at")
        super().__init__(taken, share=share, filter=_APPROVED | _REJECTED, output_field=DurationField())


def stages(access: Access, filters: Mapping[str, str]) -> list[Row]:
    """Each stage that has open requests, in the order of the workflow."""
    counts = {key: Count("pk", filter=age.condition()) for key, age in AGES.items()}
    found = visible(access, filters).filter(status=Status.PENDING).order_by().values("item__queue")
    counted: QuerySet = found.annotate(open=Count("pk"), late=Count("pk", filter=Q(item__overdue=True)), **counts)
    rows = []
    for each in counted:
        queue = access.catalog.queues[each["item__queue"]]
        ages = {key: each[key] for key in AGES}
        rows.append(
            {"stage": queue.role, "queue": queue.label, "open": each["open"], "overdue": each["late"], "ages": ages}
        )
    return sorted(rows, key=lambda row: list(Role).index(row["stage"]))


def by_country(access: Access, filters: Mapping[str, str]) -> Row:
    """`filters` are of REPORT_FILTERS. The dates choose among closed requests, and leave open ones alone."""
    closed = visible(access, filters).exclude(status=Status.PENDING).order_by()
    still_open = visible(access, undated(filters)).filter(status=Status.PENDING).order_by()
    measures = {
        "approved": Count("pk", filter=_APPROVED),
        "rejected": Count("pk", filter=_REJECTED),
        "withdrawn": Count("pk", filter=_WITHDRAWN),
        "median": _Turnaround(0.5),
        "p90": _Turnaround(0.9),
    }
    backlog = {"open": Count("pk"), "oldest": Min("requested_at")}

    countries: dict[str, Row] = defaultdict(dict)
    for each in (*closed.values("country").annotate(**measures), *still_open.values("country").annotate(**backlog)):
        countries[each["country"]] |= each
    reasons: dict[str | None, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for country, reason, count in closed.filter(_REJECTED).values_list("country", "reason").annotate(Count("pk")):
        reasons[country][reason] += count
        reasons[None][reason] += count
    total = closed.aggregate(**measures) | still_open.aggregate(**backlog)
    return {
        "results": [_measured(countries[country], reasons[country]) for country in sorted(countries)],
        "total": _measured(total, reasons[None]),
    }


def undated(filters: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in filters.items() if not name.startswith("closed_")}


def _measured(found: Row, reasons: Mapping[str, int]) -> Row:
    times = {name: found.get(name) for name in ("median", "p90")}
    return {
        "country": found.get("country"),
        **{name: found.get(name, 0) for name in ("approved", "rejected", "withdrawn", "open")},
        "oldest_open_at": found.get("oldest"),
        **{f"{name}_seconds": None if time is None else round(time.total_seconds()) for name, time in times.items()},
        "reasons": dict(sorted(reasons.items(), key=lambda each: (-each[1], each[0]))),
    }


def exported(access: Access, filters: Mapping[str, str], kind: str) -> Iterator[tuple[Any, ...]]:
    """A row for each change, under EXPORT_HEADER."""
    found = visible(access, filters)
    if (count := found.count()) > (most := MOST_EXPORTED[kind]):
        raise TooLarge(f"{count:,} requests match, and a file in {kind.upper()} takes {most:,}. Narrow the filters.")
    for *facts, queue, changes in found.values_list(*_EXPORTED.values(), "item__queue", "changes").iterator():
        for change in changes:
            yield *facts, access.catalog.queues[queue].role, *change
