"""Unscheduling, in the words of Atoti's Limits Accelerator."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from limits.actions.scheduling import set_scheduled
from limits.queries import limits
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.public.api import View

KEY = (
    *("asOfDate", "limitsCard", "limitsID", "limitsCaption", "from", "to", "frequencyType", "relevancy"),
    *("workflowStatus", "limitsCcy", "limitsValue", "limitsName", "scope", "userID", "cubeName"),
)


class Unschedule(View):
    @extend_schema(
        request=inline_serializer("LimitCard", {name: serializers.CharField(required=False) for name in KEY}),
        responses=inline_serializer("LimitUnscheduled", {"response": serializers.CharField()}),
    )
    def post(self, request: Request) -> Response:
        """Stop a limit's automatic evaluation. It is found by `limitsID`, or else by name, cube and dates."""
        if not isinstance(request.data, dict):
            raise Invalid("The body must be a JSON object.")
        card = {name: _text(name, request.data.get(name)) for name in KEY}
        set_scheduled(self.actor, limits.on_card(self.access(), card).pk, scheduled=False)
        return Response({"response": f"Successfully processed unscheduling task with key : {''.join(card.values())}"})


def _text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Invalid(f"{name} must be text.")
    return value or "" if isinstance(value, str | None) else exactjson.dumps(value)
