from typing import Any

from django.core.exceptions import RequestDataTooBig
from drf_spectacular.utils import OpenApiExample, PolymorphicProxySerializer, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker.actions.ingest import MAX_ALERTS, Outcome, Result, ingest, reject_unreadable
from tracker.api import answers
from tracker.api.base import View
from tracker.api.wire import body_of
from tracker.common import jsonlist
from tracker.common.errors import Refusal
from tracker.common.web import as_refusal

_EXAMPLE = {"tracker": "LateTrade", "sym": "VOD.L", "summary": "Reported 14 minutes late", "payload": {"qty": 12000}}


def _either(name: str, *shapes: Any) -> PolymorphicProxySerializer:
    return PolymorphicProxySerializer(name, shapes, resource_type_field_name=None, many=False)


class Alerts(View):
    # Ingest checks the token inside its transaction on every path, so authentication spends no query on it.
    checks_token_itself = True

    @extend_schema(
        operation_id="send_alerts",
        request=_either("Alerts", answers.Alert, answers.Alert(many=True)),
        responses={200: _either("OutcomeOrOutcomes", answers.Outcome, answers.Outcomes), 201: answers.Outcome},
        examples=[OpenApiExample("One alert", _EXAMPLE, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Send one alert, or a list of up to 10,000. The answer comes once they are committed."""
        body = b""
        try:
            body = body_of(request)
            listed = jsonlist.split(body, MAX_ALERTS) if jsonlist.is_list(body) else None
        except (Refusal, RequestDataTooBig) as error:
            fault = as_refusal(error)
            assert fault
            return _one(reject_unreadable(self.actor, body, fault))
        if listed is None:
            return _one(*ingest(self.actor, [body]))
        return Response({"results": [outcome_row(result) for result in ingest(self.actor, listed)]})


def _one(result: Result) -> Response:
    if result.refusal:
        raise result.refusal
    return Response(outcome_row(result), 201 if result.outcome == Outcome.CREATED else 200)


def outcome_row(result: Result) -> dict[str, Any]:
    if result.refusal:
        return {"outcome": result.outcome, "code": result.refusal.code, "detail": result.refusal.detail}
    return {"outcome": result.outcome, "item": result.item}
