"""Every error, as application/problem+json."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions

from tracker.common import exactjson
from tracker.common.errors import Invalid, NotFound, Refusal
from tracker.common.web import as_refusal, refused

MEDIA_TYPE = "application/problem+json"


def problem(refusal: Refusal) -> HttpResponse:
    status = HTTPStatus(refusal.status)
    body = {"title": status.phrase, "status": status.value, "code": refusal.code, "detail": refusal.detail}
    return refused(refusal, exactjson.encode(body), MEDIA_TYPE)


def answer(error: Exception, context: Any) -> HttpResponse | None:
    refusal = as_refusal(error)
    if isinstance(error, exceptions.ValidationError):
        refusal = Invalid(" ".join(_sentences(error.detail)))
    elif isinstance(error, exceptions.APIException):
        refusal = Refusal(str(error.detail), code=error.default_code)
        refusal.status = error.status_code
    return problem(refusal) if refusal else None


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _sentences(inner, "" if name == "non_field_errors" else f"{name}: ")
    elif isinstance(detail, list):
        for inner in detail:
            yield from _sentences(inner, field)
    else:
        yield f"{field}{detail}"


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    """Also keeps Django from adding a missing slash by a redirect, which clients follow without their body."""
    hint = "" if request.path.endswith("/") else " Routes end with a slash."
    return problem(NotFound(f"There is no such route.{hint}", code="unknown_route"))
