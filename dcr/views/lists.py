"""Requests by stage and age, the vendor's events, and the report."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from dcr.hubs.protocol import TYPES
from dcr.models import Decider, Event, Status
from dcr.models.settings import REQUESTS
from dcr.queries import grants, reports, requests
from dcr.queries.filters import AGES, EVENT_FILTERS, FILTERS
from dcr.views.query import PAGE_SIZE, cursor_of, filters_of
from tracker.public.items import Access
from tracker.public.pages import signed_in

ANY_STATUS = "any"
IN_TABLE = ("status", "stage", "age", "overdue")
IN_FORM = ("q", "status", "type", "country", "route")
CHOICES = {"types": TYPES, "routes": Decider.choices}


def _page(request: HttpRequest, found: QuerySet, *, oldest_first: bool = False) -> tuple[list[Any], int | None]:
    if (cursor := cursor_of(request)) is not None:
        found = found.filter(pk__gt=cursor) if oldest_first else found.filter(pk__lt=cursor)
    page = list((found.reverse() if oldest_first else found)[: PAGE_SIZE + 1])
    return page[:PAGE_SIZE], page[PAGE_SIZE - 1].pk if len(page) > PAGE_SIZE else None


@require_GET
@signed_in
def home(request: HttpRequest, access: Access) -> HttpResponse:
    typed = filters_of(request, FILTERS)
    filters = {name: value for name, value in typed.items() if (name, value) != ("status", ANY_STATUS)}
    if typed.keys().isdisjoint(("status", "stage", "q")):
        filters["status"] = Status.PENDING
    found = requests.visible(access, filters)
    page, cursor = _page(request, found, oldest_first=request.GET.get("order") == "oldest")
    around = {name: value for name, value in filters.items() if name not in IN_TABLE}
    stages = reports.stages(access, around)
    total = {name: sum(row[name] for row in stages) for name in ("open", "overdue")}
    ages = {key: sum(row["ages"][key] for row in stages) for key in AGES}
    context = CHOICES | {
        "typed": typed,
        "status": filters.get("status"),
        "further": [_chip(access, typed, name) for name in typed if name not in IN_FORM],
        "query": urlencode(filters),
        "around": urlencode(around),
        "stages": [*stages, total | {"stage": "", "ages": ages}] if stages else [],
        "ages": AGES,
        "rows": requests.rows(access, page),
        "count": found.count(),
        "exports": reports.MOST_EXPORTED,
        "cursor": cursor,
        "has_any": bool(page) or requests.visible(access).exists(),
        "works": grants.works(access),
    }
    return render(request, "dcr/requests.html", context)


def _chip(access: Access, typed: dict[str, str], name: str) -> tuple[str, str, str, str]:
    """A filter that came by a link: its name, value and wording, and the query without it."""
    value = wording = typed[name]
    if name == "stage":
        wording = access.catalog.queue_with_role(REQUESTS, value).label
    elif name == "age":
        wording = AGES[value].label
    without = urlencode({other: each for other, each in typed.items() if other != name})
    return name, value, f"{name.replace('_', ' ').capitalize()}: {wording}", without


@require_GET
@signed_in
def events(request: HttpRequest, access: Access) -> HttpResponse:
    typed = filters_of(request, EVENT_FILTERS)
    page, cursor = _page(request, requests.visible_events(access, typed))
    context = {"typed": typed, "events": page, "cursor": cursor, "outcomes": Event.Outcome.choices}
    return render(request, "dcr/events.html", context)


@require_GET
@signed_in
def report(request: HttpRequest, access: Access) -> HttpResponse:
    typed = filters_of(request, reports.REPORT_FILTERS)
    found = reports.by_country(access, typed)
    rows = []
    for row in [*found["results"], found["total"]] if found["results"] else []:
        filters = typed | ({"country": row["country"]} if row["country"] else {})
        rows.append(
            row
            | {
                "decided": row["approved"] + row["rejected"],
                "query": urlencode(filters),
                "open_query": urlencode(reports.undated(filters)),
                "reasons": [(reason, row["reasons"].get(reason, 0)) for reason in found["total"]["reasons"]],
            }
        )
    longest = max((row["p90_seconds"] or 0 for row in rows), default=0)
    context = CHOICES | {"typed": typed, "rows": rows, "reasons": list(found["total"]["reasons"]), "longest": longest}
    return render(request, "dcr/report.html", context)


routes = [
    path("", home, name="home"),
    path("events/", events, name="events"),
    path("report/", report, name="report"),
]
