"""What the lists share: paging by id, and the filters by entity and cut-off."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from extracts import parameters
from tracker.common import exactjson, schedules
from tracker.public.api import View

ENTITY = OpenApiParameter("trading_entity", str, description="Codes, in any case, with commas between.")
CUT_OFF = OpenApiParameter("cut_off", str, description="yyyy-mm-dd, yyyymmdd, 0 or -1.")


def cut_off_in(text: str) -> date:
    """As a trigger spells it, or as an answer does."""
    with suppress(ValueError):
        return date.fromisoformat(text)
    return parameters.cut_off_date(text, schedules.today())


class ListView(View):
    def narrowed(self, rows: QuerySet[Any], given: dict[str, str]) -> QuerySet[Any]:
        if "trading_entity" in given:
            exactjson.check_text(given["trading_entity"], "trading_entity")
            rows = rows.filter(entity__code__in=parameters.entity_codes(given["trading_entity"]))
        if "cut_off" in given:
            rows = rows.filter(cut_off=cut_off_in(given["cut_off"]))
        return rows

    def newest_first(self, rows: QuerySet[Any], shape: type[Serializer]) -> Response:
        found, cursor = self.newest(rows)
        return self.page(list(shape(found, many=True).data), cursor)
