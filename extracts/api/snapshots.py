"""Which snapshots there are, and why a row is in one or not. OData serves the rows."""

from decimal import Decimal
from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BooleanField,
    CharField,
    DateField,
    DateTimeField,
    DictField,
    IntegerField,
    Serializer,
)

from extracts.api.lists import CUT_OFF, ENTITY, ListView, cut_off_in, narrowed
from extracts.queries import explaining, snapshots
from tracker.common import decimals
from tracker.common.errors import Invalid
from tracker.public.api import PAGING, View, page_of

_KINDS = ("lot", "contract")


class Facts(DictField):
    def to_representation(self, value: dict[str, Any]) -> dict[str, Any]:
        return {name: decimals.plain(each) if isinstance(each, Decimal) else each for name, each in value.items()}


class ExtractSnapshot(Serializer):
    id = IntegerField(help_text="A rerun gives the date a new one.")
    trading_entity = CharField(source="entity.code")
    cut_off = DateField()
    request = IntegerField(source="request_id")
    extracted_at = DateTimeField()
    source_loaded_at = DateTimeField()
    inventory_rows = IntegerField()
    physical_rows = IntegerField()


class ExtractCondition(Serializer):
    text = CharField()
    met = BooleanField(allow_null=True)
    facts = Facts()


class ExtractExplanation(Serializer):
    snapshot = ExtractSnapshot()
    included = BooleanField()
    sentence = CharField()
    figures = Facts(help_text="Its quantities in the snapshot.")
    source_kept = BooleanField(help_text="If not, there are no conditions and no working.")
    conditions = ExtractCondition(many=True, source="verdicts")
    working = Facts()


class Snapshots(ListView):
    @extend_schema(
        operation_id="list_extract_snapshots", parameters=[ENTITY, CUT_OFF, *PAGING], responses=page_of(ExtractSnapshot)
    )
    def get(self, request: Request) -> Response:
        """The current snapshot of each entity and date, the last made first."""
        rows = narrowed(snapshots.current(self.access()), self.query(["trading_entity", "cut_off"]))
        return self.newest_first(rows, ExtractSnapshot)


class Explanation(View):
    @extend_schema(
        operation_id="explain_extract",
        parameters=[CUT_OFF, *(OpenApiParameter(kind, str) for kind in _KINDS)],
        responses=ExtractExplanation,
    )
    def get(self, request: Request, code: str) -> Response:
        """Why a lot is in the inventory or a contract in the physicals, or why not."""
        given = self.query(["cut_off", *_KINDS])
        kinds = [kind for kind in _KINDS if kind in given]
        if len(kinds) != 1 or "cut_off" not in given:
            raise Invalid("Give cut_off, and either lot or contract.", code="invalid_filter")
        found = explaining.explain(self.access(), code, cut_off_in(given["cut_off"]), kinds[0], given[kinds[0]].strip())
        return Response(ExtractExplanation(found).data)


routes = [
    path("extract-snapshots/", Snapshots.as_view(), name="extract-snapshots"),
    path("trading-entities/<str:code>/explanation/", Explanation.as_view(), name="extract-explanation"),
]
