from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.api.base import View
from tracker.queries import status


class StatusCheck(serializers.Serializer):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    ok = serializers.BooleanField()
    detail = serializers.CharField()


class LivingProcess(serializers.Serializer):
    name = serializers.CharField(help_text="Its machine and process id.")
    role = serializers.CharField(help_text="web, worker or beat.")
    seen_at = serializers.DateTimeField()
    sockets = serializers.IntegerField()
    lag_seconds = serializers.FloatField()


class SweepStatus(serializers.Serializer):
    name = serializers.CharField()
    every_seconds = serializers.IntegerField()
    state = serializers.CharField(help_text="ok, waiting, late or failing.")
    ran_at = serializers.DateTimeField(allow_null=True)
    failed_at = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField(help_text="The kind of exception that it last failed with.")


class FeedStatus(serializers.Serializer):
    tracker = serializers.CharField(allow_null=True, help_text="Null for rejections that name no known one.")
    heard_at = serializers.DateTimeField(allow_null=True)
    silent = serializers.BooleanField()
    open_items = serializers.IntegerField()
    received_24h = serializers.IntegerField()
    rejected_24h = serializers.IntegerField()
    unbalanced_24h = serializers.IntegerField()
    totals = serializers.DictField(child=serializers.IntegerField(), help_text="Received, and each outcome.")


class OutboxStatus(serializers.Serializer):
    waiting = serializers.IntegerField()
    retrying = serializers.IntegerField()
    failed = serializers.IntegerField()
    delay_seconds = serializers.IntegerField()


class SystemStatus(serializers.Serializer):
    at = serializers.DateTimeField()
    ok = serializers.BooleanField(help_text="Whether every check passes.")
    checks = StatusCheck(many=True)
    processes = LivingProcess(many=True)
    sweeps = SweepStatus(many=True)
    feeds = FeedStatus(many=True)
    outbox = OutboxStatus()
    followers = serializers.DictField(child=serializers.IntegerField(), help_text="How many changes each is behind.")


class Status(View):
    @extend_schema(operation_id="get_system_status", responses=SystemStatus)
    def get(self, request: Request) -> Response:
        """Workers, schedules, live views, the outbox and ingest. For administrators."""
        self.query()
        return Response(status.read(self.access()).row)


routes = [path("status/", Status.as_view(), name="system-status")]
