"""The desk: trackers and queues, the list, and the open item beside it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from tracker.access import Access
from tracker.actions.work import MOST_TOGETHER
from tracker.common import exactjson
from tracker.common.errors import NotFound
from tracker.live.round import Round
from tracker.live.window import MOST_ROWS, Window
from tracker.queries.filters import CHOICES, ItemFilter
from tracker.queries.notifications import unread_count
from tracker.views import pane
from tracker.views.base import signed_in

SHORTCUTS = [
    ("All open", "", ItemFilter(state="open")),
    ("Assigned to me", "assigned=me", ItemFilter(state="open", assigned="me")),
    ("Unassigned", "assigned=nobody", ItemFilter(state="open", assigned="nobody")),
    ("Overdue", "overdue=true", ItemFilter(state="open", overdue="true")),
]
SIZES = {-100: "Last 100", -500: "Last 500", 100: "First 100", 500: "First 500", 0: f"All, to {MOST_ROWS:,}"}


@require_safe
@signed_in
def desk(request: HttpRequest, access: Access) -> HttpResponse:
    window = Window(request.GET)
    news = window.news(Round(frozenset(), access.catalog), access)
    context = {
        **_navigation(access, window.wanted),
        "counts": news["counts"],
        "rows": news.pop("rows", {}).values(),
        "news": news,
        "title": _title(access, window.wanted),
        "creatable": access.creatable,
        "has_cases": any(tracker.case for tracker in access.creatable),
        "works_any": any(map(access.works, access.audiences)),
        "most_selected": MOST_TOGETHER,
        "severities": CHOICES["severity"],
        "max_rows": window.max_rows,
        "sizes": {window.max_rows: f"{'Last' if window.max_rows < 0 else 'First'} {abs(window.max_rows):,}"} | SIZES,
    }
    status = 200
    if window.item_id:
        try:
            context["pane"] = render_to_string("tracker/pane.html", pane.context(access, window.item_id), request)
        except NotFound as refusal:
            context["pane_error"], status = refusal.detail, refusal.status
    return render(request, "tracker/desk.html", context, status=status)


@require_safe
@signed_in
def poll(request: HttpRequest, access: Access) -> HttpResponse:
    """All that the desk's socket would send, for a page that cannot open one."""
    news = Window(request.GET).news(Round(frozenset(), access.catalog), access)
    return HttpResponse(exactjson.encode(news), "application/json")


@require_safe
@signed_in
def navigation(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "tracker/navigation.html", _navigation(access, Window(request.GET).wanted))


@require_safe
@signed_in
def unread(request: HttpRequest, access: Access) -> HttpResponse:
    """The number on the link to the inbox."""
    return HttpResponse(str(unread_count(access)), "text/plain")


def _navigation(access: Access, wanted: ItemFilter) -> dict[str, Any]:
    return {
        "wanted": wanted,
        "shortcuts": SHORTCUTS,
        "trackers": [(tracker, access.catalog.queues_of[tracker.pk]) for tracker in access.trackers],
    }


def _title(access: Access, wanted: ItemFilter) -> str:
    for tracker in access.trackers:
        if tracker.name == wanted.tracker:
            queues = [queue.label for queue in access.catalog.queues_of[tracker.pk] if queue.name == wanted.queue]
            return " · ".join([tracker.label, *queues])
    return wanted.tracker or "All trackers"
