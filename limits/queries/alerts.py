"""The alert store, as far as someone may see it."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.db.models import Max, QuerySet, Value

from limits import drafting
from limits.models import Cube, Episode, Limit, LimitAlert
from limits.models.evaluations import member_opening
from limits.rules import Result
from tracker.common import exactjson
from tracker.common.decimals import plain
from tracker.common.errors import Invalid, NotFound
from tracker.common.web import whole_number
from tracker.public.api import MAX_ID
from tracker.public.items import Access

FILTERS = ("name", "server", "cube", "result", "as_of", "level_member", "limit", "item")
RESULTS = (Result.BREACH.value, Result.WARNING.value)

_OF_CUBE = {"server": "server", "cube": "name"}


def visible(access: Access) -> QuerySet[LimitAlert]:
    return LimitAlert.objects.filter(cube__in=access.visible(Cube)).prefetch_related("cube", "evaluation")


def one(access: Access, pk: int) -> LimitAlert:
    if found := visible(access).filter(pk=pk).first():
        return found
    raise NotFound(f"There is no alert {pk} that you may see.")


def matching(access: Access, filters: Mapping[str, str]) -> QuerySet[LimitAlert]:
    """An empty filter is no filter."""
    wanted: dict[str, Any] = {}
    for name, text in filters.items():
        exactjson.check_text(text, name)
        if not text:
            continue
        if name == "result" and text not in RESULTS:
            raise Invalid(f"result is {' or '.join(RESULTS)}.", code="invalid_filter")
        if name == "as_of":
            wanted[name] = drafting.read_date(name, text)
        elif name in ("limit", "item"):
            wanted[name] = whole_number(text, name, 1, MAX_ID)
        elif name == "level_member":
            wanted |= {"level_member__iexact": text, "opening": member_opening(Value(text))}
        elif name not in _OF_CUBE:
            wanted[name] = text
    if named := {field: filters[name] for name, field in _OF_CUBE.items() if filters.get(name)}:
        # Given a join, PostgreSQL would walk every alert in search of a quiet cube's.
        wanted["cube__in"] = [*Cube.objects.filter(**named).values_list("pk", flat=True)]
    return visible(access).alias(opening=member_opening("level_member")).filter(**wanted)


def of_date(limit: Limit, day: date) -> QuerySet[LimitAlert]:
    """Those of the last evaluation that found any, worst first. The limit is known to be visible."""
    found = LimitAlert.objects.filter(limit=limit, as_of=day)
    last = found.aggregate(last=Max("evaluation"))["last"]
    return found.filter(evaluation=last or 0).prefetch_related("cube", "evaluation").order_by("-pk")


def episodes_of(limit: Limit) -> QuerySet[Episode]:
    """Its members that are now in breach or warning, breaches first. The limit is known to be visible."""
    return Episode.objects.filter(limit=limit).select_related("item").order_by("result", "item")


def as_json(alert: LimitAlert) -> dict[str, Any]:
    values = [plain(each) for each in alert.limit_values]
    return {
        "id": alert.pk,
        "limit": alert.limit_id,
        "limit_id": alert.reference,
        "name": alert.name,
        "start_date": alert.start_date,
        "end_date": alert.end_date,
        "polling": alert.polling,
        "currency": alert.currency,
        "scope": alert.scope,
        "result": alert.result,
        "measure": alert.measure,
        "measure_value": plain(alert.measure_value),
        "kpi_type": alert.kpi_type,
        "absolute": alert.absolute,
        "limit_value": plain(alert.nearest_bound),
        "limit_values": values,
        "level_member": alert.level_member,
        "cube": alert.cube.name,
        "server": alert.cube.server,
        "query": alert.query,
        "breach_count": 1,
        "as_of": alert.as_of,
        "evaluated_at": alert.evaluation.at,
        "evaluated_by": alert.evaluation.by,
        "session_id": alert.evaluation.session_id,
        "item": alert.item_id,
    }
