"""The page of reports."""

from datetime import timedelta
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from tracker.access import Access
from tracker.common import charts, clock
from tracker.common.errors import Invalid
from tracker.queries import reports
from tracker.queries.reports import Report, Scope
from tracker.queries.reports.shapes import Measure, Table
from tracker.views.base import signed_in

PERIODS = {1: "Today", 7: "7 days", 30: "30 days", 90: "90 days", 365: "A year"}
MOST_STRIPS = 15
BEHIND_AFTER = timedelta(minutes=1)
_UPRIGHT = ("flow", "backlog")
_UNITS = ("d", 86_400), ("h", 3600), ("m", 60), ("s", 1)


@require_safe
@signed_in
def page(request: HttpRequest, access: Access) -> HttpResponse:
    today = clock.now().astimezone(access.zone).date()
    context: dict[str, Any] = {"trackers": access.trackers}
    try:
        scope = Scope(access, request.GET.dict())
    except Invalid as refusal:
        context |= {"refusal": refusal, "first": request.GET.get("from"), "last": request.GET.get("to")}
    else:
        context |= {
            "scope": scope,
            "first": scope.period.first.isoformat(),
            "last": scope.period.last.isoformat(),
            "is_behind": not scope.as_of or scope.as_of < clock.now() - BEHIND_AFTER,
            "totals": reports.totals(scope),
            "reports": [_shown(report, report.table(scope)) for report in reports.REPORTS],
        }
    context["periods"] = [(name, (today - timedelta(days=days - 1)).isoformat()) for days, name in PERIODS.items()]
    context["today"] = today.isoformat()
    return render(request, "tracker/reports.html", context, status=400 if "refusal" in context else 200)


@require_safe
@signed_in
def download(request: HttpRequest, access: Access, name: str) -> FileResponse:
    return reports.download(reports.named(name), Scope(access, request.GET.dict()), request.GET.get("kind", "csv"))


def _shown(report: Report, table: Table) -> dict[str, Any]:
    is_upright = report.name in _UPRIGHT
    rows = table.rows if is_upright else table.rows[:MOST_STRIPS]
    labels, measures = [row.label for row in rows], [[*map(_words, row.measures)] for row in table.rows]
    series = [
        charts.Series(
            each.title,
            [row.counts[n].number for row in rows],
            each.tone,
            [row.counts[n].link for row in rows],
            each.stacks,
        )
        for n, each in enumerate(table.counts)
    ]
    notes = [dict(zip((each.title for each in table.measures), row, strict=True)) for row in measures]
    return {
        "report": report,
        "table": table,
        "rows": [*zip(table.rows, measures, strict=True)],
        "is_empty": not any(row.measures or any(each.number for each in row.counts) for row in table.rows),
        "is_upright": is_upright,
        "chart": charts.columns(labels, series) if is_upright else charts.strips(labels, series, notes),
        "left_out": len(table.rows) - len(rows),
    }


def _words(measure: Measure) -> str:
    if isinstance(measure, timedelta):
        left, parts = max(int(measure.total_seconds()), 0), list[str]()
        for unit, length in _UNITS:
            number, left = divmod(left, length)
            if number or parts:
                parts.append(f"{number}{unit}" if number else "")
        return " ".join(parts[:2]).strip() or "0s"
    return "\N{EN DASH}" if measure is None else f"{measure:.0%}" if isinstance(measure, float) else f"{measure:,}"


routes = [
    path("reports/", page, name="reports"),
    path("reports/<str:name>/download/", download, name="download-report"),
]
