"""The status page, for a monitor."""

from functools import partial

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DateTimeField, IntegerField, Serializer

from extracts.odata.probe import read_service
from extracts.queries import status
from tracker.public.api import View


class ExtractFinding(Serializer):
    state = CharField()
    text = CharField()
    trading_entity = CharField(allow_null=True)
    at = DateTimeField(allow_null=True)
    request = IntegerField(allow_null=True)
    item = IntegerField(allow_null=True)


class ExtractCheck(Serializer):
    name = CharField()
    state = CharField(help_text="The worst of its findings.")
    findings = ExtractFinding(many=True)
    advice = CharField()


class ExtractStatus(Serializer):
    state = CharField(help_text="The worst of the checks: failing, unknown or ok.")
    checks = ExtractCheck(many=True)


class Status(View):
    @extend_schema(operation_id="check_extracts", responses=ExtractStatus)
    def get(self, request: Request) -> Response:
        """Schedule, listener, last trigger, requests, database and OData, checked now for the entities that you see."""
        checks = status.checks(self.access(), partial(read_service, request._request))
        return Response(ExtractStatus({"state": status.worst(each.state for each in checks), "checks": checks}).data)


routes = [path("extract-status/", Status.as_view(), name="extract-status")]
