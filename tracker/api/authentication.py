"""Who is calling. `request.auth` is the caller's Actor."""

from contextlib import suppress
from typing import Any

from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from tracker import catalog
from tracker.access import Access, token_actor
from tracker.common.actor import Actor
from tracker.common.errors import Refusal, Unauthenticated
from tracker.common.web import bearer_secret


class Bearer(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor] | None:
        secret = bearer_secret(request.META.get("HTTP_AUTHORIZATION", ""))
        if secret is None:
            return None
        if getattr((request.parser_context or {}).get("view"), "checks_token_itself", False):
            with suppress(Refusal):
                return None, _caller(secret, request, catalog.unsafe_last_seen())
        return None, _caller(secret, request, catalog.current())


def _caller(secret: str, request: Request, known: catalog.Catalog) -> Actor:
    actor = token_actor(secret, known)
    if request.method not in SAFE_METHODS:
        Access(actor, known).require_write()
    return actor


class Session(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        found = super().authenticate(request)
        return found and (found[0], Actor.of(found[0]))

    def enforce_csrf(self, request: Request) -> None:
        # Given DRF's own request, the check would parse the body, which alerts must keep as it came.
        super().enforce_csrf(request._request)  # type: ignore[arg-type]


class SignedIn(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            raise Unauthenticated("Send a token as `Authorization: Bearer TOKEN`, or sign in.")
        return True
