"""The one way to a session. A password, a link and the provider all lead here, and here the second factor is asked."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, resolve_url
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from tracker.access import Access
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.queries.accounts import has_second_factor, may_sign_in, minded_tokens, needs_second_factor

WAIT_SECONDS = 600

_WAITING = "signing_in"
_PROVED_AT = "proved_at"


def address_of(request: HttpRequest) -> str:
    """The server has put X-Forwarded-For here already, if the sender is in FORWARDED_ALLOW_IPS."""
    return str(request.META.get("REMOTE_ADDR", ""))


def destination(request: HttpRequest) -> str:
    asked = request.POST.get("next") or request.GET.get("next", "")
    is_ours = asked.isprintable() and url_has_allowed_host_and_scheme(asked, request.get_host(), request.is_secure())
    return asked if is_ours and len(asked) < 2000 else ""


def admit(request: HttpRequest, user: User, onward: str = "", *, proved_at: float = 0) -> HttpResponse:
    """For a user who has passed the first step. `proved_at` is when the provider last checked who they are."""
    onward = onward or resolve_url(settings.LOGIN_REDIRECT_URL)
    if not (is_enrolled := has_second_factor(user)) and not needs_second_factor(user):
        _open(request, user)
        request.session[_PROVED_AT] = proved_at
        return HttpResponseRedirect(onward)
    request.session.flush()
    request.session[_WAITING] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "until": clock.now().timestamp() + WAIT_SECONDS,
        "onward": onward,
    }
    return redirect("login-code" if is_enrolled else "login-enrol")


def has_just_proved(request: HttpRequest) -> bool:
    return bool(clock.now().timestamp() < request.session.get(_PROVED_AT, 0) + WAIT_SECONDS)


def waiting(view: Callable[[HttpRequest, User], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Calls `view(request, user)` for someone between the two steps."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        state = request.session.get(_WAITING)
        user = User.objects.filter(pk=state["user"]).first() if state else None
        if state and user and may_sign_in(user) and user.get_session_auth_hash() == state["password"]:
            if clock.now().timestamp() < state["until"]:
                return view(request, user)
            messages.error(request, "That took too long. Sign in again.")
        return redirect("login")

    return guarded


def let_in(request: HttpRequest, user: User) -> str:
    """For a waiting user who has shown a code. Returns where they were going."""
    onward: str = request.session.pop(_WAITING)["onward"]
    _open(request, user)
    return onward


def _open(request: HttpRequest, user: User) -> None:
    request.session.pop(_WAITING, None)
    auth.login(request, user, settings.AUTHENTICATION_BACKENDS[0])
    for token in minded_tokens(Access(Actor.of(user))):
        if token.state == "expiring":
            messages.warning(request, f"The API token {token.name!r} of {token.user} expires soon.")
