"""Requests by stage and age, the vendor's events, and the report."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_GET

from dcr.hubs.protocol import TYPES
from dcr.models import Decider, Event, Status
from dcr.models.settings import REQUESTS
from dcr.queries import grants, reports, requests
from dcr.queries.filters import AGES, EVENT_FILTERS, FILTERS
from tracker.public.items import Access
from tracker.public.pages import filters_of, page_by_id, signed_in

ANY_STATUS = "any"
IN_TABLE = ("status", "stage", "age", "overdue")
IN_FORM = ("q", "status", "type", "country", "route")
CHOICES = {"types": TYPES, "routes": Decider.choices}


@require_GET
@signed_in
def home(request: HttpRequest, access: Access) -> HttpResponse:
    typed = filters_of(request, FILTERS)
    filters = {name: value for name, value in typed.items() if (name, value) != ("status", ANY_STATUS)}
    if typed.keys().isdisjoint(("status", "stage", "q")):
        filters["status"] = Status.PENDING
    found = requests.visible(access, filters)
    page = page_by_id(request, found, oldest_first=request.GET.get("order") == "oldest")
    around = {name: value for name, value in filters.items() if name not in IN_TABLE}
    stages = reports.stages(access, around)
    total = {name: sum(row[name] for row in stages) for name in ("open", "overdue")}
    ages = {key: sum(row["ages"][key] for row in stages) for key in AGES}
    context = CHOICES | {
        "typed": typed,
        "status": filters.get("status"),
        "further": [_chip(access, typed, name) for name in typed if name not in IN_FORM],
        "around": urlencode(around),
        "stages": [*stages, total | {"stage": "", "ages": ages}] if stages else [],
        "ages": AGES,
        "rows": requests.rows(access, page["rows"]),
        "count": found.count() if page["onward"] or "cursor" in request.GET else len(page["rows"]),
        "files": {kind: reverse("api:dcr-export", args=[kind], query=filters) for kind in reports.MOST_EXPORTED},
        "most": reports.MOST_EXPORTED,
        "onward": page["onward"],
        "has_any": bool(page["rows"]) or requests.visible(access).exists(),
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
    page = page_by_id(request, requests.visible_events(access, typed))
    context = page | {"typed": typed, "outcomes": Event.Outcome.choices}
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
