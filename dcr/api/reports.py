"""Requests counted, measured and exported."""

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from dcr.api import shapes
from dcr.queries import reports
from dcr.queries.filters import FILTERS
from tracker.common.errors import Invalid
from tracker.common.tables.writing import table_download
from tracker.public.api import View, page_of


class DcrStage(fields.Serializer):
    stage = fields.CharField()
    queue = fields.CharField(help_text="The stage as people read it.")
    open = fields.IntegerField()
    overdue = fields.IntegerField()
    ages = fields.DictField(child=fields.IntegerField(), help_text="By the values of the filter age.")


class DcrCountry(fields.Serializer):
    country = fields.CharField(allow_null=True, help_text="Null in the total.")
    approved = fields.IntegerField()
    rejected = fields.IntegerField(help_text="Without those withdrawn or replaced.")
    withdrawn = fields.IntegerField()
    open = fields.IntegerField(help_text="Now, whatever the dates.")
    oldest_open_at = fields.DateTimeField(allow_null=True)
    median_seconds = fields.IntegerField(allow_null=True, help_text="From entry to approval or rejection.")
    p90_seconds = fields.IntegerField(allow_null=True)
    reasons = fields.DictField(child=fields.IntegerField(), help_text="Rejections by reason, the commonest first.")


class DcrReport(fields.Serializer):
    results = DcrCountry(many=True)
    total = DcrCountry()


class Stages(View):
    @extend_schema(operation_id="count_dcrs", parameters=shapes.filters(FILTERS), responses=page_of(DcrStage))
    def get(self, request: Request) -> Response:
        """Open requests, counted by stage and age."""
        return self.page(reports.stages(self.access(), self.query(FILTERS)))


class Report(View):
    @extend_schema(operation_id="report_dcrs", parameters=shapes.filters(reports.REPORT_FILTERS), responses=DcrReport)
    def get(self, request: Request) -> Response:
        """Turnaround and the reasons for rejection, by country."""
        return Response(reports.by_country(self.access(), self.query(reports.REPORT_FILTERS)))


class Export(View):
    @extend_schema(
        operation_id="export_dcrs",
        parameters=[OpenApiParameter("kind", str, "path", enum=[*reports.MOST_EXPORTED]), *shapes.filters(FILTERS)],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, kind: str) -> FileResponse:
        """The requests that match, with a row for each change."""
        if kind not in reports.MOST_EXPORTED:
            raise Invalid("The format is csv or xlsx.", code="unknown_format")
        rows = reports.exported(self.access(), self.query(FILTERS), kind)
        return table_download("data change requests", kind, reports.EXPORT_HEADER, rows)


routes = [
    path("dcrs/stages/", Stages.as_view(), name="dcr-stages"),
    path("dcrs/report/", Report.as_view(), name="dcr-report"),
    path("dcrs/export/<str:kind>/", Export.as_view(), name="dcr-export"),
]
