"""Which limits someone may see, and finding one of them."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet
from django.http import FileResponse

from limits import drafting, sheets
from limits.models import Cube, Limit
from tracker.common.errors import Conflict, Invalid, NotFound
from tracker.common.schedules import today
from tracker.common.tables.writing import table_download
from tracker.public.items import Access

FILTERS = ("q", "server", "cube", "name", "limit_id", "polling", "state")
STATES = ("live", "current", "future", "expired", "retired", "unscheduled")

_LOOKUPS = {"server": "cube__server", "cube": "cube__name", "name": "name", "limit_id": "limit_id"}


def visible(access: Access) -> QuerySet[Limit]:
    return Limit.objects.filter(cube__in=access.visible(Cube)).select_related("cube")


def one(access: Access, pk: int, *, lock: bool = False) -> Limit:
    limits = visible(access).select_for_update(of=["self"], no_key=True) if lock else visible(access)
    if found := limits.filter(pk=pk).first():
        return found
    raise NotFound(f"There is no limit {pk} that you may see.", code="unknown_limit")


def matching(access: Access, filters: Mapping[str, str]) -> QuerySet[Limit]:
    """An empty filter is no filter."""
    given = {name: text for name, value in filters.items() if (text := drafting.read_text(name, value))}
    limits = visible(access).filter(**{lookup: given[name] for name, lookup in _LOOKUPS.items() if name in given})
    if "polling" in given:
        limits = limits.filter(**drafting.read({"polling": given["polling"]}))
    if "state" in given:
        limits = limits.filter(_in_state(given["state"], today()))
    for word in given.get("q", "").split():
        limits = limits.filter(Q(name__icontains=word) | Q(limit_id__icontains=word) | Q(scope__icontains=word))
    return limits


def _in_state(state: str, day: date) -> Q:
    live, future, expired = Q(retired=False), Q(start_date__gt=day), Q(end_date__lt=day)
    conditions = live, live & ~future & ~expired, live & future, live & expired, ~live, live & Q(unscheduled=True)
    if state not in STATES:
        raise Invalid(f"state is one of {', '.join(STATES)}.", code="invalid_filter")
    return conditions[STATES.index(state)]


def download(access: Access, kind: str, filters: Mapping[str, str]) -> FileResponse:
    """Live limits, in the columns that an upload takes."""
    found = matching(access, filters).filter(retired=False).order_by("cube", "name", "start_date")
    rows = (
        [None, each.cube.server, each.cube.name, *sheets.cells_of(each.terms).values(), None]
        for each in found.iterator(2000)
    )
    return table_download("limits", kind, sheets.COLUMNS, rows)


def on_card(access: Access, card: Mapping[str, Any]) -> Limit:
    """The live limit that an unschedule request's body means."""
    live = visible(access).filter(retired=False)
    reference, name, cube = (drafting.read_text(key, card.get(key)) for key in ("limitsID", "limitsName", "cubeName"))
    if not reference and not name:
        raise Invalid("Name the limit by limitsID, or by limitsName, cubeName, from and to.")
    found = list(live.filter(limit_id=reference)[:2]) if reference else []
    if not found:
        start, end = (drafting.read_date(key, card.get(key)) for key in ("from", "to"))
        asked = {"cube__name": cube, "start_date": start, "end_date": end}
        found = list(live.filter(name=name, **{lookup: value for lookup, value in asked.items() if value})[:2])
    if not found:
        raise NotFound(
            "No limit that you may see has that limitsID, or that name, cube and dates.", code="unknown_limit"
        )
    if len(found) > 1:
        raise Conflict(
            "Several limits match, so none was unscheduled. Give a limitsID of one alone, or else its name, cube "
            "and dates.",
            code="ambiguous_limit",
        )
    return found[0]
