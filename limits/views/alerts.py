"""The alert store."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from limits.queries import alerts, exports
from limits.queries.cubes import visible_cubes
from limits.views.asking import filters_of, kind_of
from tracker.common.web import whole_number
from tracker.public.api import MAX_ID
from tracker.public.items import Access
from tracker.public.pages import signed_in

PAGE_SIZE = 100


@require_GET
@signed_in
def alert_list(request: HttpRequest, access: Access) -> HttpResponse:
    filters = filters_of(request, alerts.FILTERS)
    found = alerts.matching(access, filters).order_by("-pk")
    if before := request.GET.get("before"):
        found = found.filter(pk__lt=whole_number(before, "before", 1, MAX_ID))
    rows = [*found[: PAGE_SIZE + 1]]
    context = {
        "title": "Alerts",
        "rows": rows[:PAGE_SIZE],
        "older": rows[PAGE_SIZE - 1].pk if rows[PAGE_SIZE:] else None,
        "filters": filters,
        "is_filtered": any(filters.values()),
        "cubes": visible_cubes(access).order_by("server", "name"),
        "results": alerts.RESULTS,
    }
    return render(request, "limits/alerts.html", context)


@require_GET
@signed_in
def one_alert(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    return render(request, "limits/alert.html", {"title": f"Alert {id}", "alert": alerts.one(access, id)})


@require_GET
@signed_in
def download(request: HttpRequest, access: Access) -> FileResponse:
    return exports.alerts_file(access, kind_of(request), filters_of(request, alerts.FILTERS))


urlpatterns = [
    path("alerts/", alert_list, name="alerts"),
    path("alerts/download/", download, name="download-alerts"),
    path("alerts/<int:id>/", one_alert, name="alert"),
]
