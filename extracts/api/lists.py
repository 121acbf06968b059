"""What the lists share: paging by id, and the filters by entity, cut-off and status."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from extracts import parameters
from extracts.models import Status, TradingEntity
from tracker.common import exactjson, schedules
from tracker.common.errors import Invalid
from tracker.public.api import View

ENTITY = OpenApiParameter("trading_entity", str, description="Codes, in any case, with commas between.")
CUT_OFF = OpenApiParameter("cut_off", str, description="yyyy-mm-dd, yyyymmdd, 0 or -1.")

_STATUSES = {status.casefold(): status for status in Status.values}


def cut_off_in(text: str) -> date:
    """As a trigger spells it, or as an answer does."""
    with suppress(ValueError):
        return date.fromisoformat(text)
    return parameters.cut_off_date(text, schedules.today())


def narrowed(rows: QuerySet[Any], given: dict[str, str]) -> QuerySet[Any]:
    if "trading_entity" in given:
        exactjson.check_text(given["trading_entity"], "trading_entity")
        named = TradingEntity.objects.filter(code__in=parameters.entity_codes(given["trading_entity"]))
        # Given a join, PostgreSQL would walk every row in search of a quiet entity's.
        rows = rows.filter(entity__in=[*named.values_list("pk", flat=True)])
    if "cut_off" in given:
        rows = rows.filter(cut_off=cut_off_in(given["cut_off"]))
    if "status" in given:
        if (status := _STATUSES.get(given["status"].casefold())) is None:
            raise Invalid(f"status is one of {', '.join(Status.values)}.", code="invalid_filter")
        rows = rows.filter(status=status)
    return rows


class ListView(View):
    def newest_first(self, rows: QuerySet[Any], shape: type[Serializer]) -> Response:
        found, cursor = self.newest(rows)
        return self.page(list(shape(found, many=True).data), cursor)
