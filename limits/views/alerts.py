"""The alert store."""

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from limits.queries import alerts, exports
from limits.queries.cubes import visible_cubes
from limits.views.asking import cube_filters, kind_of
from tracker.public.items import Access
from tracker.public.pages import page_by_id, signed_in


@require_GET
@signed_in
def alert_list(request: HttpRequest, access: Access) -> HttpResponse:
    filters = cube_filters(request, alerts.FILTERS)
    context = {
        "title": "Alerts",
        "filters": filters,
        "cubes": visible_cubes(access).order_by("server", "name"),
        "results": alerts.RESULTS,
    }
    return render(request, "limits/alerts.html", context | page_by_id(request, alerts.matching(access, filters)))


@require_GET
@signed_in
def one_alert(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    return render(request, "limits/alert.html", {"title": f"Alert {id}", "alert": alerts.one(access, id)})


@require_GET
@signed_in
def download(request: HttpRequest, access: Access) -> FileResponse:
    return exports.alerts_file(access, kind_of(request), cube_filters(request, alerts.FILTERS))


urlpatterns = [
    path("alerts/", alert_list, name="alerts"),
    path("alerts/download/", download, name="download-alerts"),
    path("alerts/<int:id>/", one_alert, name="alert"),
]
