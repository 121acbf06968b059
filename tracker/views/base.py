from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.cache import never_cache

from tracker.access import Access
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated


def is_fetch(request: HttpRequest) -> bool:
    """Whether a page's script is asking, and wants only a part of a page."""
    return request.headers.get("X-Requested-With") == "fetch"


def signed_in(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Calls `view(request, access, ...)`, and keeps its answer out of every cache."""

    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, Access(Actor.of(request.user)), **kwargs)
        if is_fetch(request):
            raise Unauthenticated("You have been signed out.")
        return redirect_to_login(request.get_full_path())

    return guarded
