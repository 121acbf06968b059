from django.core.exceptions import RequestDataTooBig
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.alertmanager import receive, refuse
from tracker.api import answers
from tracker.api.alerts import outcome_row
from tracker.api.base import View
from tracker.api.wire import body_of
from tracker.common.web import as_refusal


class WebhookAlert(serializers.Serializer):
    status = serializers.CharField(help_text="firing or resolved.")
    fingerprint = serializers.CharField()
    startsAt = serializers.DateTimeField()
    endsAt = serializers.DateTimeField(required=False)
    labels = serializers.DictField(child=serializers.CharField())
    annotations = serializers.DictField(required=False)


class WebhookAlerts(serializers.Serializer):
    alerts = WebhookAlert(many=True)


class Webhook(View):
    @extend_schema(operation_id="receive_alertmanager", request=WebhookAlerts, responses=answers.Outcomes)
    def post(self, request: Request, name: str) -> Response:
        """The webhook for Alertmanager and Grafana. It needs the tracker's raise grant."""
        try:
            body = body_of(request)
        except RequestDataTooBig as error:
            fault = as_refusal(error)
            assert fault
            refuse(self.actor, name, b"", fault)
        return Response({"results": [outcome_row(result) for result in receive(self.actor, name, body)]})


routes = [path("trackers/<str:name>/alertmanager/", Webhook.as_view(), name="alertmanager")]
