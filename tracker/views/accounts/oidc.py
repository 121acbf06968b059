"""To the OpenID Connect provider, and back."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from tracker.actions.accounts.single_sign_on import recognise
from tracker.common.errors import NotFound, Refusal
from tracker.views.accounts import door

logger = logging.getLogger(__name__)


def _with_provider(view: Callable[[HttpRequest, Any], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    @require_GET
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC:
            raise NotFound("Single sign-on is not set up here.")
        # Here, so that an installation without a provider loads no cryptography for it.
        from tracker.views.accounts.provider import FAILURES, Provider

        try:
            return view(request, Provider(request))
        except Refusal as refusal:
            messages.error(request, refusal.detail)
        except FAILURES as error:
            logger.warning("Single sign-on failed: %s: %.300s", type(error).__name__, error)
            messages.error(request, "Single sign-on failed. The cause is in the server's log.")
        return redirect("login")

    return guarded


@_with_provider
def start(request: HttpRequest, provider: Any) -> HttpResponse:
    response: HttpResponse = provider.send_there(door.destination(request), again="again" in request.GET)
    return response


@_with_provider
def callback(request: HttpRequest, provider: Any) -> HttpResponse:
    claims, onward = provider.take_back()
    return door.admit(request, recognise(claims), onward, proved_at=float(claims.get("auth_time", 0)))
