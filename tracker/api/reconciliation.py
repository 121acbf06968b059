from django.http import FileResponse, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.counting import count_again
from tracker.api import answers
from tracker.api.base import Body, View
from tracker.common.tables.writing import KINDS
from tracker.common.transfers import streamed
from tracker.queries.reconciliation import alerts, days

_SCOPE = [
    OpenApiParameter("from", description="The first business day. By default, six days before the last."),
    OpenApiParameter("to", description="The last. By default, today."),
    OpenApiParameter("tracker"),
]
_COUNT = [
    OpenApiParameter("day", required=True),
    OpenApiParameter("tracker", description="Without it, the rejections that name no known tracker."),
    OpenApiParameter("outcome", enum=days.COUNTS, default="received"),
    OpenApiParameter("page_size", int),
    OpenApiParameter("cursor"),
]

_LINE = inline_serializer(
    "ReconciledDay",
    {
        "day": serializers.DateField(),
        "tracker": serializers.CharField(allow_null=True, help_text="Null for rejections that name no known one."),
        **{name: serializers.IntegerField(allow_null=True) for name in days.COUNTS},
        "difference": serializers.IntegerField(allow_null=True, help_text="Received, less all the outcomes."),
        "balanced": serializers.BooleanField(allow_null=True, help_text="Null where that cannot be known."),
    },
)


class CountedAlert(serializers.Serializer):
    received_at = serializers.DateTimeField()
    outcome = serializers.CharField()
    sender = serializers.CharField()
    item = serializers.IntegerField(allow_null=True)
    sender_id = serializers.CharField(allow_null=True, help_text="The alert's id, or Alertmanager's fingerprint.")
    sym = serializers.CharField(allow_null=True)
    summary = serializers.CharField(allow_null=True)
    code = serializers.CharField(allow_null=True, help_text="Why it was rejected.")
    detail = serializers.CharField(allow_null=True, help_text="For administrators.")
    rejected_alert = serializers.IntegerField(allow_null=True, help_text="For administrators.")


class Recount(Body):
    day = serializers.CharField(help_text="A business day, like 2027-01-31.")


class Lines(View):
    @extend_schema(operation_id="reconcile", parameters=_SCOPE, responses=answers.page_of(type(_LINE)))
    def get(self, request: Request) -> Response:
        """Alerts received and their outcomes, for each tracker and business day, in one page."""
        access = self.access()
        return self.page([line.row for line in days.lines(access, days.Scope.parse(access, self.query(days.FILTERS)))])

    @extend_schema(operation_id="count_again", request=Recount, responses={204: None})
    def post(self, request: Request) -> Response:
        """Count a day's outcomes again from what is stored now. For administrators."""
        count_again(self.actor, days.read_day(self.body(Recount)["day"], "day"))
        return Response(status=204)


class Download(View):
    @extend_schema(
        operation_id="download_reconciliation",
        parameters=[*_SCOPE, OpenApiParameter("kind", enum=KINDS, default="csv")],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request) -> FileResponse:
        """The same lines, as CSV or XLSX."""
        access, given = self.access(), self.query([*days.FILTERS, "kind"])
        return days.download(access, days.Scope.parse(access, given), given.get("kind", "csv"))


class Alerts(View):
    @extend_schema(operation_id="list_counted_alerts", parameters=_COUNT, responses=answers.page_of(CountedAlert))
    def get(self, request: Request) -> Response:
        """The alerts behind one count, newest first."""
        access = self.access()
        count = alerts.Count.parse(access, self.query(alerts.FILTERS))
        return self.page(*alerts.page(access, count, self.page_size(), request.query_params.get("cursor")))


class RejectedBytes(View):
    @extend_schema(operation_id="download_rejected_alert", responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, id: int) -> HttpResponseBase:
        """A rejected alert as it was sent. For administrators."""
        self.query()
        raw = alerts.rejected_bytes(self.access(), id)
        return streamed([raw], f"rejected-alert-{id}.txt", "application/octet-stream")


routes = [
    path("reconciliation/", Lines.as_view(), name="reconciliation"),
    path("reconciliation/download/", Download.as_view(), name="reconciliation-download"),
    path("reconciliation/alerts/", Alerts.as_view(), name="reconciliation-alerts"),
    path("rejected-alerts/<int:id>/raw/", RejectedBytes.as_view(), name="rejected-bytes"),
]
