from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from tracker.api.problems import problem
from tracker.common.errors import Refusal
from tracker.common.web import as_refusal, refused
from tracker.views.base import is_fetch


class RefusalPages(MiddlewareMixin):
    """Shows a refusal as a page, or gives a script its bare sentence."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (refusal := as_refusal(error)):
            return None
        if is_fetch(request):
            sentence = refused(refusal, refusal.detail, "text/plain; charset=utf-8")
            sentence["Refusal-Code"] = refusal.code
            return sentence
        # Without the request, which would ask a database that may be away who the user is.
        context = {"title": HTTPStatus(refusal.status).phrase, "detail": refusal.detail}
        return refused(refusal, render_to_string("error.html", context))


def server_error(request: HttpRequest) -> HttpResponse:
    if not request.path.startswith(("/api/", "/limits/rest/", "/limits/v1/")):
        return defaults.server_error(request)
    fault = Refusal("The server failed. The fault is in its log.", code="server_error")
    fault.status = HTTPStatus.INTERNAL_SERVER_ERROR
    return problem(fault)
