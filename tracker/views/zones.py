"""The user's time zone: putting it in force for a page, and choosing it."""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from tracker import catalog
from tracker.access import Access
from tracker.actions.preferences import choose_zone
from tracker.common import clock
from tracker.common.errors import Invalid
from tracker.common.schedules import zone_named, zone_names
from tracker.views.base import signed_in


class UsersZone:
    """Makes it Django's current zone. Business rules never ask for that: they use `schedules.zone_named`."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        zone = None
        # If the database is away, the view meets that too, and answers as it should.
        with suppress(InterfaceError, OperationalError):
            if settings.SESSION_COOKIE_NAME in request.COOKIES and request.user.is_authenticated:
                zone = catalog.current().zone_of(request.user.pk)
        if zone is None:
            return self.respond(request)
        with timezone.override(zone):
            return self.respond(request)


@require_http_methods(["GET", "POST"])
@signed_in
def time_zone(request: HttpRequest, access: Access) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            choose_zone(access.actor, name := request.POST.get("time_zone", "").strip())
        except Invalid as error:
            refusal = error
        else:
            if url_has_allowed_host_and_scheme(back := request.POST.get("next", ""), None) and back.startswith("/"):
                return redirect(back)
            messages.success(request, f"Times now show in {zone_named(name)}.")
            return redirect("time-zone")
    chosen = access.catalog.zones.get(access.actor.user_id or 0, "")
    context = {
        "typed": request.POST.get("time_zone", chosen),
        "names": sorted(zone_names()),
        "business": zone_named(),
        "now": clock.now(),
        "refusal": refusal,
    }
    return render(request, "tracker/time_zone.html", context, status=400 if refusal else 200)


routes = [path("accounts/time-zone/", time_zone, name="time-zone")]
