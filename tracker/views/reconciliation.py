from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_http_methods

from tracker.access import Access
from tracker.actions.counting import count_again
from tracker.queries import feeds
from tracker.queries.reconciliation import alerts, days
from tracker.views.base import signed_in
from tracker.views.paging import PAGE_SIZE, filters_of, numbered_page

_HEADINGS = {name: name.replace("_", " ").capitalize() for name in days.COUNTS}


@require_GET
@signed_in
def lines(request: HttpRequest, access: Access) -> Any:
    given = filters_of(request, days.FILTERS)
    scope = days.Scope.parse(access, given)
    found, until = days.lines(access, scope), days.uncounted_until()
    context = {
        "given": given,
        "scope": scope,
        "trackers": access.trackers,
        "headings": _HEADINGS,
        "page": numbered_page(request, found, 100),
        "unbalanced": sum(bool(line.difference) for line in found),
        "uncounted_until": until if until and days.start_of(scope.first) < until else None,
        "silent": feeds.silent(access),
        "business_zone": settings.TIME_ZONE,
    }
    return render(request, "reconciliation/lines.html", context)


@require_http_methods(["GET", "POST"])
@signed_in
def counted_alerts(request: HttpRequest, access: Access) -> Any:
    count = alerts.Count.parse(access, filters_of(request, alerts.FILTERS))
    if request.method == "POST":
        count_again(access.actor, count.day)
        return redirect(f"{reverse('reconciliation')}?from={count.day}&to={count.day}")
    rows, onward = alerts.page(access, count, PAGE_SIZE, request.GET.get("cursor"))
    context = {
        "counted": count,
        "headings": _HEADINGS,
        "heading": _HEADINGS[count.outcome],
        "rows": rows,
        "onward": onward,
    }
    return render(request, "reconciliation/alerts.html", context)


routes = [
    path("reconciliation/", lines, name="reconciliation"),
    path("reconciliation/alerts/", counted_alerts, name="reconciliation-alerts"),
]
