"""How a request is named in the configuration history."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

from tracker.common.actor import Actor
from tracker.common.attribution import Arrival, Way
from tracker.models import Token

_BY_ROUTE = {"set-password": "password link", "oidc-callback": "single sign-on"}


class Arrivals:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._respond = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with Arrival(lambda: _way(request)):
            return self._respond(request)


def _way(request: HttpRequest) -> Way:
    origin = request.META.get("REMOTE_ADDR", "")
    if isinstance(actor := getattr(request, "auth", None), Actor):
        if token := Token.objects.filter(digest=actor.token).first():
            origin = f"{origin}, token {token.name}"
        return Way(actor.name, "REST", origin)
    route = request.resolver_match.view_name if request.resolver_match else ""
    via = "admin" if route.startswith("admin:") else _BY_ROUTE.get(route, "page")
    return Way(request.user.get_username() or "not signed in", via, origin)
