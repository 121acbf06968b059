"""A limit's history, and what one of its figures is made of."""

from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from limits import charts, scope
from limits.members import fold
from limits.models import CubeRight
from limits.queries import alerts, board, contributors, exports, history, limits
from limits.queries.contributors import Breakdown
from limits.queries.trials import tally
from limits.views.asking import SPANS, kind_of, span_of
from tracker.common.errors import Conflict, Invalid, NotFound, Unavailable
from tracker.public.items import Access
from tracker.public.pages import filters_of, numbered_page, signed_in

MOST_ALERTS = 25


@require_GET
@signed_in
def limit_history(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    limit, dates = limits.one(access, id), span_of(request.GET.get("dates")) or history.DATES
    points = history.history(limit, dates)
    context = {
        "title": f"History of {limit.name}",
        "limit": limit,
        "unit": board.unit_of(limit.cube, limit),
        "chart": charts.draw(points, absolute=limit.absolute),
        "outdated": history.outdated_dates(limit),
        "tally": tally(points),
        "page": numbered_page(request, points[::-1]),
        "spans": SPANS,
        "dates": dates,
        "may_evaluate": not limit.retired and access.holds(CubeRight.WORK, limit.cube_id),
    }
    return render(request, "limits/history.html", context)


@require_GET
@signed_in
def download_history(request: HttpRequest, access: Access, id: int) -> FileResponse:
    return exports.history_file(limits.one(access, id), kind_of(request))


@require_GET
@signed_in
def limit_contributors(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    limit, asked = limits.one(access, id), filters_of(request, (*contributors.FILTERS, "count"))
    context: dict[str, Any] = {"title": f"Contributors to {limit.name}", "limit": limit}
    try:
        found = contributors.as_asked(limit, asked)
    except (Invalid, Conflict, NotFound, Unavailable) as refusal:
        return render(request, "limits/contributors.html", context | {"refusal": refusal}, status=refusal.status)
    steps = scope.parse(asked.get("within", ""))
    context |= {
        "asked": asked,
        "found": found,
        "unit": board.unit_of(limit.cube, limit),
        "rule": limit.terms.rule_on(found.as_of, latest=not limit.cube.dates.filter(day__gt=found.as_of).exists()),
        "splits": any(each.splits for each in limit.terms.filters),
        "trail": [(step, scope.write(steps[: n + 1])) for n, step in enumerate(steps)],
        "rows": _rows(found, steps),
        "others": found.members - len(found.contributors),
        "more": min(10 * len(found.contributors), contributors.MOST),
        "alerts": alerts.of_date(limit, found.as_of)[:MOST_ALERTS],
    }
    return render(request, "limits/contributors.html", context)


def _rows(found: Breakdown, steps: tuple[scope.Filter, ...]) -> list[dict[str, Any]]:
    """Each has a bar that starts from a shared zero, and the scope that leads into it if a level is left."""
    values = [float(each.value or 0) for each in found.contributors]
    low = min([0.0, *values])
    span = max([0.0, *values]) - low or 1
    taken = {fold(step.level) for step in steps}
    leads_on = fold(found.level) not in taken and any(level != found.level for level in found.levels)
    return [
        {
            "contributor": each,
            "left": f"{100 * (min(value, 0) - low) / span:.1f}",
            "width": f"{100 * abs(value) / span:.1f}",
            "within": leads_on and scope.write([*steps, scope.Filter(found.level, scope.Mode.EACH, (each.member,))]),
        }
        for each, value in zip(found.contributors, values, strict=True)
    ]


@require_GET
@signed_in
def download_contributors(request: HttpRequest, access: Access, id: int) -> FileResponse:
    return exports.contributors_file(
        limits.one(access, id), kind_of(request), filters_of(request, contributors.FILTERS)
    )


urlpatterns = [
    path("definitions/<int:id>/history/", limit_history, name="limit-history"),
    path("definitions/<int:id>/history/download/", download_history, name="download-history"),
    path("definitions/<int:id>/contributors/", limit_contributors, name="limit-contributors"),
    path("definitions/<int:id>/contributors/download/", download_contributors, name="download-contributors"),
]
