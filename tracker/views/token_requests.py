"""Requests that carry an API token."""

from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve

from tracker import catalog
from tracker.actions.accounts.tokens import note_use
from tracker.common import clock
from tracker.common.web import bearer_secret, token_secret
from tracker.models import Token

_FOR_PROGRAMS = ("/api/", "/odata/", "/limits/rest/", "/limits/v1/", "/metrics")


class TokenRequests:
    """Takes a Bearer request straight to its view, since the middleware below this one is for browsers.

    It also notes a token's use, and says when the token expires.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._as_a_browser = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        authorization = request.META.get("HTTP_AUTHORIZATION")
        if not authorization or not request.path_info.startswith(_FOR_PROGRAMS):
            return self._as_a_browser(request)
        response = self._as_a_browser(request) if bearer_secret(authorization) is None else _directly(request)
        if response.status_code != 401 and response.status_code < 500:
            _account_for(Token.digest_of(token_secret(authorization)), response)
        return response


def _directly(request: HttpRequest) -> HttpResponseBase:
    request.user = AnonymousUser()
    request.resolver_match = match = resolve(request.path_info)
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    if render := getattr(response, "render", None):
        render()
    return response


def _account_for(digest: str, response: HttpResponseBase) -> None:
    use, now = catalog.unsafe_last_seen().tokens.get(digest), clock.now()
    if use and now < use.expires_at:
        note_use(digest)
        response["Token-Expires"] = when = f"{use.expires_at.isoformat()[:19]}Z"
        if now >= use.warns_from:
            response["Token-Warning"] = f"This token expires at {when}. Replace it before then."
