"""The calendar, a snapshot, what changed between two, and why a row is in or out."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET

from extracts.api import contents
from extracts.api.lists import cut_off_in
from extracts.models import Snapshot
from extracts.odata.resources import address
from extracts.queries import browsing, calendar, entities, explaining, runs, snapshots
from extracts.queries.browsing import EXTRACTS, Extract
from tracker.common.errors import Invalid
from tracker.common.schedules import today
from tracker.public.items import Access
from tracker.public.pages import cursor_of, numbered_page, signed_in

ROWS, TOTALS, DAYS, DATES_OFFERED = 100, 50, 14, 100


@require_GET
@signed_in
def calendar_page(request: HttpRequest, access: Access) -> HttpResponse:
    asked = cut_off_in(request.GET.get("until") or "0")
    last = max(min(asked, today()), date(1001, 1, 1))
    days = [last - timedelta(days=back) for back in reversed(range(DAYS))]
    page = numbered_page(request, entities.visible(access))
    latest = {each.entity_id: each for each in snapshots.latest(access)}
    context = {
        "days": days,
        "page": page,
        "lines": [
            (each, latest.get(each.pk), cells) for each, cells in calendar.grid(access, list(page), days).items()
        ],
        "last": last,
        "earlier": last - timedelta(days=DAYS),
        "later": last + timedelta(days=DAYS) if last < today() else None,
    }
    return render(request, "extracts/calendar.html", context)


@require_GET
@signed_in
def snapshot_page(request: HttpRequest, access: Access, code: str, day: str, extract: str) -> HttpResponse:
    snapshot = contents.snapshot_at(access, code, day, request.GET.get("pin"))
    table, text, cursor = browsing.extract_named(extract), request.GET.get("q", "").strip(), cursor_of(request) or 0
    found = list(table.rows(snapshot, text).filter(position__gt=cursor)[: ROWS + 1])
    feed, codes = contents.feed_of(table), [snapshot.entity.code]
    addresses = {
        "This date": address(feed, codes, snapshot.cut_off),
        "Always yesterday": address(feed, codes, -1),
        "Latest, all entities": reverse("odata:resource", args=[feed.entity_set]),
    }
    context = _about(access, snapshot, table) | {
        "rows": found[:ROWS],
        "onward": found[ROWS - 1].position if len(found) > ROWS else None,
        "pin": snapshot.pk,
        "text": text,
        "addresses": {label: unquote(request.build_absolute_uri(each)) for label, each in addresses.items()},
        "totals": [] if cursor or text else browsing.totals(snapshot, table),
        "most_totals": TOTALS,
        "newer_load": runs.loads(access).filter(entity=snapshot.entity, pk__gt=snapshot.book_id).first(),
        "last_run": runs.requests(access).filter(entity=snapshot.entity, cut_off=snapshot.cut_off).first(),
    }
    return render(request, "extracts/snapshot.html", context)


@require_GET
@signed_in
def download(request: HttpRequest, access: Access, **route: str) -> Any:
    return contents.snapshot_file(access, **route)


@require_GET
@signed_in
def differences(request: HttpRequest, access: Access, code: str, day: str, extract: str) -> Any:
    if not (since := request.GET.get("since")):
        return redirect("extracts:snapshot", code, day, extract)
    before, _, after = request.GET.get("pin", "").partition("-")
    compared = contents.comparison_of(access, code, day, extract, since, {"before": before, "after": after})
    if "kind" in request.GET:
        return contents.differences_file(compared, request.GET["kind"])
    cursor = cursor_of(request) or 0
    found, counts = compared.page(cursor, ROWS)
    context = _about(access, compared.after, compared.extract) | {
        "before": compared.before,
        "since": compared.before.cut_off,
        "rows": found,
        "pin": f"{compared.before.pk}-{compared.after.pk}",
        "counts": counts,
        "onward": cursor + ROWS if cursor + ROWS < sum(counts.values()) else None,
        "shifts": [] if cursor else [each for each in compared.shifts() if each.moved],
        "most_totals": TOTALS,
    }
    return render(request, "extracts/differences.html", context)


@require_GET
@signed_in
def why(request: HttpRequest, access: Access, code: str, day: str, extract: str) -> HttpResponse:
    snapshot, table = contents.snapshot_at(access, code, day), browsing.extract_named(extract)
    if not (key := request.GET.get("name", "").strip()):
        raise Invalid(f"Name a {table.key}.")
    found = explaining.explain(access, code, snapshot.cut_off, table.key, key)
    working = {name: value for name, value in found.working.items() if name not in _unused(found.working)}
    context = _about(access, found.snapshot, table) | {
        "found": found,
        "cards": {
            title: [(explaining.LABELS[name], value) for name, value in values.items()]
            for title, values in (("Working", working), ("In the extract", found.figures))
        },
    }
    return render(request, "extracts/why.html", context)


def _unused(working: dict[str, Any]) -> tuple[str, ...]:
    """A sale has no lots, and a purchase is not invoiced."""
    return ("sold", "stocked") if working.get("side") == "sale" else ("invoiced",)


def _about(access: Access, snapshot: Snapshot, extract: Extract) -> dict[str, Any]:
    dates = snapshots.current(access).filter(entity=snapshot.entity).values_list("cut_off", flat=True)
    earlier = list(dates.filter(cut_off__lt=snapshot.cut_off).order_by("-cut_off")[:DATES_OFFERED])
    later = list(dates.filter(cut_off__gt=snapshot.cut_off).order_by("cut_off")[:DATES_OFFERED])
    return {
        "snapshot": snapshot,
        "code": snapshot.entity.code,
        "day": snapshot.cut_off.isoformat(),
        "extract": extract,
        "tables": [(each.name, getattr(snapshot, each.row_count)) for each in EXTRACTS],
        "other_dates": [*reversed(later), *earlier],
        "previous": earlier[0] if earlier else None,
        "next": later[0] if later else None,
    }


_ONE = "snapshots/<str:code>/<str:day>/<slug:extract>"
routes = [
    path("snapshots/", calendar_page, name="calendar"),
    path(f"{_ONE}/", snapshot_page, name="snapshot"),
    path(f"{_ONE}.<slug:kind>", download, name="download"),
    path(f"{_ONE}/changes/", differences, name="differences"),
    path(f"{_ONE}/why/", why, name="why"),
]
