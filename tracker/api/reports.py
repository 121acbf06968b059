from collections.abc import Sequence
from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    CharField,
    DateField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    Serializer,
)

from tracker.api.base import View
from tracker.queries import reports
from tracker.queries.reports import Scope
from tracker.queries.reports.shapes import Column, Count

_SCOPE = [
    OpenApiParameter("from", OpenApiTypes.DATE, description="The first day, in your zone. The default gives 30 days."),
    OpenApiParameter("to", OpenApiTypes.DATE, description="The last day. The default is today."),
    OpenApiParameter("tracker", str),
]
_NAME = OpenApiParameter("name", str, OpenApiParameter.PATH, enum=[each.name for each in reports.REPORTS])


class ItemCount(Serializer):
    count = IntegerField()
    filter = DictField(child=CharField(), help_text="Give it to GET items/ for these items.")


class ReportRow(Serializer):
    label = CharField()  # type: ignore[assignment]
    starts = DateTimeField(allow_null=True, help_text="Where the row is a span of time.")
    counts = DictField(child=ItemCount())
    measures = DictField(child=FloatField(allow_null=True))


class ReportTable(Serializer):
    name = CharField()
    title = CharField()
    description = CharField()
    rows = ReportRow(many=True)


class _Covered(Serializer):
    first_day = DateField()
    last_day = DateField()
    time_zone = CharField()
    as_of = DateTimeField(allow_null=True, help_text="What was done before this has been counted.")


class AllReports(_Covered):
    totals = DictField(child=ItemCount())
    reports = ReportTable(many=True)


class SingleReport(_Covered, ReportTable):
    pass


class Reports(View):
    @extend_schema(operation_id="list_reports", parameters=_SCOPE, responses=AllReports)
    def get(self, request: Request) -> Response:
        """Every report, on the items that you may see."""
        scope = Scope(self.access(), self.query(reports.PARAMETERS))
        tables = [_table(report, scope) for report in reports.REPORTS]
        totals = _counts(*zip(*reports.totals(scope), strict=True))
        return Response({**_covered(scope), "totals": totals, "reports": tables})


class OneReport(View):
    @extend_schema(operation_id="read_report", parameters=[_NAME, *_SCOPE], responses=SingleReport)
    def get(self, request: Request, name: str) -> Response:
        scope = Scope(self.access(), self.query(reports.PARAMETERS))
        return Response(_covered(scope) | _table(reports.named(name), scope))


class Sheet(View):
    @extend_schema(
        operation_id="download_report",
        parameters=[_NAME, *_SCOPE, OpenApiParameter("kind", enum=["csv", "xlsx"], default="csv")],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request, name: str) -> FileResponse:
        given = self.query([*reports.PARAMETERS, "kind"])
        return reports.download(reports.named(name), Scope(self.access(), given), given.get("kind", "csv"))


def _covered(scope: Scope) -> dict[str, Any]:
    period = scope.period
    return {"first_day": period.first, "last_day": period.last, "time_zone": period.zone.key, "as_of": scope.as_of}


def _table(report: reports.Report, scope: Scope) -> dict[str, Any]:
    table = report.table(scope)
    rows = [
        {
            "label": row.label,
            "starts": row.starts,
            "counts": _counts(table.counts, row.counts),
            "measures": {each.name: reports.plain(n) for each, n in zip(table.measures, row.measures, strict=True)},
        }
        for row in table.rows
    ]
    return {"name": report.name, "title": report.title, "description": report.description, "rows": rows}


def _counts(columns: Sequence[Column], counts: Sequence[Count]) -> dict[str, Any]:
    return {each.name: {"count": n.number, "filter": n.filter} for each, n in zip(columns, counts, strict=True)}


routes = [
    path("reports/", Reports.as_view(), name="reports"),
    path("reports/<str:name>/", OneReport.as_view(), name="report"),
    path("reports/<str:name>/sheet/", Sheet.as_view(), name="report-sheet"),
]
