"""The configuration history and the access report."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from tracker.access import Access
from tracker.common.recorded import AREAS
from tracker.queries.audit import history, rights
from tracker.views.base import signed_in
from tracker.views.paging import filters_of, numbered_page, page_by_id

_EDITS_SHOWN = 20


@require_GET
@signed_in
def changes(request: HttpRequest, access: Access) -> Any:
    found = history.History(access, given := filters_of(request, history.FILTERS))
    if "kind" in request.GET:
        return found.download(request.GET["kind"])
    page = page_by_id(request, found.changes)
    choices = {"area": AREAS, "actor": found.choices("actor"), "via": found.choices("via")}
    context = {"rows": found.describe(page["rows"], _EDITS_SHOWN), "given": given, "choices": choices}
    return render(request, "audit/history.html", page | context | {"parts": rights.PARTS})


@require_GET
@signed_in
def one_change(request: HttpRequest, access: Access, id: int) -> Any:
    found = history.History(access, {})
    (change,) = found.describe([found.change(id)])
    context = {"change": change, "page": numbered_page(request, change["edits"], 200), "parts": rights.PARTS}
    return render(request, "audit/change.html", context)


@require_GET
@signed_in
def access_report(request: HttpRequest, access: Access, part: str) -> Any:
    report = rights.Report(access, given := filters_of(request, rights.FILTERS))
    shown = rights.part_named(part)
    if "kind" in request.GET:
        return shown.download(report, request.GET["kind"])
    page = numbered_page(request, list(shown.rows(report)), 100)
    rows = [[(cell, isinstance(cell, datetime)) for cell in shown.cells(row)] for row in page]
    context = {"report": report, "given": given, "shown": shown, "page": page, "rows": rows, "parts": rights.PARTS}
    return render(request, "audit/access.html", context)


routes = [
    path("audit/", changes, name="audit"),
    path("audit/changes/<int:id>/", one_change, name="audit-change"),
    path("audit/access/<slug:part>/", access_report, name="access-report"),
]
