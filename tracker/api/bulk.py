"""Starting, following and cancelling bulk jobs."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, DateTimeField, DictField, IntegerField, ListField

from tracker.actions.bulk import cancel, orders, start
from tracker.api import answers, shapes
from tracker.api.base import Body, FileField, View
from tracker.api.schema import ITEM_FILTERS, PAGING
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.common.transfers import uploaded
from tracker.models.bulk import BulkJob as Job
from tracker.queries import bulk
from tracker.queries.filters import ItemFilter
from tracker.queries.lists import MAX_ID


class _Chosen(Body):
    items = ListField(child=IntegerField(min_value=1, max_value=MAX_ID), required=False)
    filter = DictField(required=False, help_text="Instead of items: everything that matches, as for the list of items.")
    expected = IntegerField(required=False, min_value=0, help_text="If far more than this match, it is a 409.")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(data.get("items"), list):
            bulk.require_within_limit(len(data["items"]))
        return super().to_internal_value(data)


class BulkAssign(_Chosen, shapes.Assignment):
    version = None  # type: ignore[assignment]


class BulkComment(_Chosen, shapes.NewComment):
    pass


class BulkTransition(_Chosen, shapes.Move):
    version = None  # type: ignore[assignment]


class BulkLink(_Chosen):
    type = CharField(help_text="As it reads from each of the items.")
    item = IntegerField(min_value=1, max_value=MAX_ID, help_text="The one that they are linked to.")


class BulkSnooze(_Chosen):
    until = DateTimeField(required=False)
    until_alert = BooleanField(required=False)


class BulkWake(_Chosen):
    pass


class BulkTag(_Chosen):
    add = ListField(child=CharField(), required=False)
    remove = ListField(child=CharField(), required=False)


class BulkAttach(serializers.Serializer):
    file = FileField()
    items = CharField(required=False, help_text="Ids, with commas between them.")
    filter = CharField(required=False, help_text="Instead of items: a filter, as JSON.")
    expected = IntegerField(required=False)


class BulkJob(serializers.Serializer):
    id = IntegerField()
    action = CharField()
    title = CharField()
    user = CharField()
    state = CharField(help_text=f"One of {', '.join(Job.State.values)}.")
    cause = CharField(allow_null=True, help_text="Why it stopped.")
    total = IntegerField()
    done = IntegerField()
    skipped = IntegerField()
    remaining = IntegerField(help_text="The items that it has not reached.")
    started_at = DateTimeField()
    finished_at = DateTimeField(allow_null=True)


class BulkSkip(serializers.Serializer):
    item = IntegerField()
    code = CharField(help_text="As the single action would have answered.")
    detail = CharField()


class BulkCount(serializers.Serializer):
    count = IntegerField()


class _Starting(View):
    def start(self, order: orders.Order | UploadedFile, chosen: dict[str, Any]) -> Response:
        if ("items" in chosen) == ("filter" in chosen):
            raise Invalid("Give either items or a filter.")
        wanted = ItemFilter.parse(chosen["filter"]) if "filter" in chosen else None
        job = start(self.actor, order, bulk.Choice(chosen.get("items", ()), wanted), expected=chosen.get("expected"))
        location = self.request.build_absolute_uri(f"../{job.pk}/")
        return Response(bulk.job_row(job), 202, headers={"Location": location})


def _starting(order: type[orders.Order], shape: type[_Chosen]) -> Any:
    class Start(_Starting):
        @extend_schema(operation_id=f"bulk_{order.action}", request=shape, responses={202: BulkJob})
        def post(self, request: Request) -> Response:
            """Start a job on these items, or on all that match now. A small one is over when it answers."""
            body = self.body(shape)
            chosen = {name: body.pop(name) for name in _Chosen().fields.keys() & body.keys()}
            return self.start(order(**body), chosen)

    return path(f"bulk/{order.action}/", Start.as_view(), name=f"bulk-{order.action}")


class Attach(_Starting):
    @extend_schema(operation_id="bulk_attach", request={"multipart/form-data": BulkAttach}, responses={202: BulkJob})
    def post(self, request: Request) -> Response:
        """Start a job that puts one file on these items, or on all that match now."""
        upload, form = uploaded(request._request), request._request.POST
        given: dict[str, Any] = form.dict()
        if "items" in form:
            given["items"] = ",".join(form.getlist("items")).split(",")
        if "filter" in form:
            given["filter"] = exactjson.loads(given["filter"])
        chosen = _Chosen(data=given)
        chosen.is_valid(raise_exception=True)
        return self.start(upload, dict(chosen.validated_data))


class Count(View):
    @extend_schema(operation_id="count_for_bulk", parameters=ITEM_FILTERS, responses=BulkCount)
    def get(self, request: Request) -> Response:
        """How many items a job with this filter would take now. Past a job's limit, it is a 413."""
        count = bulk.Choice(wanted=ItemFilter.parse(self.query(ItemFilter.names()))).places(self.access()).total()
        bulk.require_within_limit(count)
        return Response({"count": count})


class Jobs(View):
    @extend_schema(operation_id="list_bulk_jobs", parameters=PAGING, responses=answers.page_of(BulkJob))
    def get(self, request: Request) -> Response:
        """Your jobs of the last 30 days, newest first. An administrator gets everyone's."""
        self.query()
        found, cursor = self.newest(bulk.jobs(self.access()))
        return self.page([bulk.job_row(job) for job in found], cursor)


class OneJob(View):
    @extend_schema(operation_id="read_bulk_job", responses=BulkJob)
    def get(self, request: Request, id: int) -> Response:
        return Response(bulk.job_row(bulk.job(self.access(), id)))


class Cancel(View):
    @extend_schema(operation_id="cancel_bulk_job", request=None, responses=BulkJob)
    def post(self, request: Request, id: int) -> Response:
        """Leave the remaining items alone. What is done stays done."""
        return Response(bulk.job_row(cancel(self.actor, id)))


class Skipped(View):
    @extend_schema(operation_id="list_bulk_skips", parameters=PAGING, responses=answers.page_of(BulkSkip))
    def get(self, request: Request, id: int) -> Response:
        """The items that the job skipped, each with its reason."""
        self.query()
        access = self.access()
        found, cursor = self.newest(bulk.skips(access, bulk.job(access, id)), "item")
        return self.page([{"item": each.item, "code": each.why, "detail": each.because} for each in found], cursor)


routes = [
    path("bulk/", Jobs.as_view(), name="bulk-jobs"),
    path("bulk/count/", Count.as_view(), name="bulk-count"),
    path("bulk/attach/", Attach.as_view(), name="bulk-attach"),
    _starting(orders.Assign, BulkAssign),
    _starting(orders.Comment, BulkComment),
    _starting(orders.Link, BulkLink),
    _starting(orders.Snooze, BulkSnooze),
    _starting(orders.Tag, BulkTag),
    _starting(orders.Transition, BulkTransition),
    _starting(orders.Wake, BulkWake),
    path("bulk/<int:id>/", OneJob.as_view(), name="bulk-job"),
    path("bulk/<int:id>/cancel/", Cancel.as_view(), name="bulk-cancel"),
    path("bulk/<int:id>/skipped/", Skipped.as_view(), name="bulk-skipped"),
]
