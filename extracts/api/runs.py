"""Triggering extracts, and following their requests."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DateField, DateTimeField, IntegerField, Serializer

from extracts.actions import triggers
from extracts.api.lists import CUT_OFF, ENTITY, ListView, narrowed
from extracts.events import read_event
from extracts.models import Status, Trigger
from extracts.queries import runs
from tracker.public.api import PAGING, View, page_of


class EventParameter(Serializer):
    Key = CharField(help_text="TradingEntityIds or CutOff. Both are needed.")
    Value = serializers.JSONField(help_text='Like "BR, RG"; or 0, -1 or yyyymmdd.')


class EventInnerBody(Serializer):
    Title = CharField(required=False)
    Message = CharField(required=False)
    AdditionalParameters = EventParameter(many=True)


class ExtractEvent(Serializer):
    TID = CharField(required=False, help_text="Your own reference. A repeated one is a new trigger.")
    InnerBody = EventInnerBody()


class ExtractsRequested(Serializer):
    requests = serializers.ListField(child=IntegerField(), help_text="One for each entity, in the order named.")


class ExtractStep(Serializer):
    status = CharField()
    at = DateTimeField()
    rows = IntegerField(allow_null=True)


class ExtractRequest(Serializer):
    id = IntegerField()
    type = CharField()
    trading_entity = CharField(source="entity.code")
    cut_off = DateField()
    status = CharField(help_text=f"One of {', '.join(Status.values)}.")
    detail = CharField(help_text="Why it failed, that a rival's rows stand instead, or that it is a projection.")
    trigger = IntegerField(source="trigger_id")
    triggered_by = CharField(source="trigger.fired_by")
    tid = CharField(source="trigger.tid")
    item = IntegerField(source="item_id")
    attempts = IntegerField()
    requested_at = DateTimeField()
    started_at = DateTimeField(allow_null=True)
    finished_at = DateTimeField(allow_null=True)
    source_loaded_at = DateTimeField(source="book.loaded_at", allow_null=True)
    inventory_rows = IntegerField(allow_null=True)
    physical_rows = IntegerField(allow_null=True)
    steps = ExtractStep(many=True)


class Publish(View):
    @extend_schema(
        operation_id="trigger_extracts",
        parameters=[
            OpenApiParameter(name, str, description="It only addresses the trigger, and needs no grant.")
            for name in ("tradingEntityId", "topic")
        ],
        request=ExtractEvent,
        responses={202: ExtractsRequested},
    )
    def post(self, request: Request) -> Response:
        """Ask for extracts. It needs the run grant on every entity named."""
        event = read_event(request.body, request.query_params.dict().items())
        trigger = Trigger(
            source=Trigger.Source.EVENT, tid=event.tid, topic=event.topic, title=event.title, message=event.message
        )
        made = triggers.fire(self.actor, event.entities, event.cut_off, trigger)
        return Response({"requests": [each.pk for each in made]}, 202)


class Requests(ListView):
    @extend_schema(
        operation_id="list_extract_requests",
        parameters=[ENTITY, CUT_OFF, OpenApiParameter("status", str, enum=Status.values), *PAGING],
        responses=page_of(ExtractRequest),
    )
    def get(self, request: Request) -> Response:
        """Runs, newest first."""
        given = self.query(["trading_entity", "cut_off", "status"])
        rows = narrowed(runs.requests(self.access()), given)
        return self.newest_first(rows, ExtractRequest)


class OneRequest(View):
    @extend_schema(operation_id="get_extract_request", responses=ExtractRequest)
    def get(self, request: Request, id: int) -> Response:
        """A run, with the time and row count of each step so far."""
        return Response(ExtractRequest(runs.request(self.access(), id)).data)


routes = [
    path("Events/Publish", Publish.as_view(), name="extract-publish"),
    path("extract-requests/", Requests.as_view(), name="extract-requests"),
    path("extract-requests/<int:id>/", OneRequest.as_view(), name="extract-request"),
]
