"""What came before an item, and its alerts over time."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, DateTimeField, IntegerField, ListField

from tracker.api.base import View
from tracker.queries import alert_times, precedents


class EarlierItem(serializers.Serializer):
    id = IntegerField()
    same = ListField(child=CharField(), help_text="sym, key, or both.")
    tracker = CharField()
    queue = CharField()
    sym = CharField()
    alertkey = CharField()
    summary = CharField()
    opened_at = DateTimeField()
    closed_at = DateTimeField(allow_null=True)
    closed_by = CharField(allow_null=True)
    comment = CharField(allow_null=True, help_text="What was written on closing it.")
    resolution = CharField(allow_null=True)
    false_alarm = BooleanField()


class AlertStretch(serializers.Serializer):
    start = DateTimeField()
    alerts = IntegerField()


class ItemContext(serializers.Serializer):
    earlier = EarlierItem(many=True, help_text=f"The latest {precedents.COUNTED} on its sym, and as many on its key.")
    has_more = BooleanField()
    false_alarms = IntegerField(help_text="Among those.")
    stretch_seconds = IntegerField()
    alerts_over_time = AlertStretch(many=True)


def _row(shown: dict[str, Any]) -> dict[str, Any]:
    item, resolution = shown["item"], shown["resolution"]
    return {
        **{name: getattr(item, name) for name in ("id", "sym", "alertkey", "summary", "opened_at", "closed_at")},
        **{name: shown[name] for name in ("same", "closed_by", "comment")},
        "tracker": shown["tracker"].name,
        "queue": shown["queue"].name,
        "resolution": resolution and resolution.name,
        "false_alarm": bool(resolution and resolution.false_alarm),
    }


class Context(View):
    @extend_schema(operation_id="read_context", responses=ItemContext)
    def get(self, request: Request, id: int) -> Response:
        """Earlier items that you may see on the same sym or key, how they ended, and this one's alerts over time."""
        self.query()
        access = self.access()
        item = access.item(id)
        earlier = precedents.of_item(access, item, 2 * precedents.COUNTED)
        span, stretches = alert_times.of_item(item, access.zone)
        return Response(
            {
                "earlier": [_row(each) for each in earlier.nearest],
                "has_more": earlier.has_more,
                "false_alarms": earlier.false_alarms,
                "stretch_seconds": int(span.total_seconds()),
                "alerts_over_time": [each._asdict() for each in stretches],
            }
        )


routes = [path("items/<int:id>/context/", Context.as_view(), name="context")]
