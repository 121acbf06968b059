"""The desk: views, trackers and queues, the list, and the open item beside it."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from tracker.access import Access
from tracker.actions.work import MOST_TOGETHER
from tracker.common import exactjson
from tracker.common.errors import NotFound
from tracker.live.listing import MOST_ROWS
from tracker.live.round import Round
from tracker.live.window import ROWS_A_ROUND, Window
from tracker.queries import columns, groups, lists, saved_views
from tracker.queries.filters import CHOICES
from tracker.queries.notifications import unread_count
from tracker.queries.search.fields import FIELDS, FLAGS
from tracker.queries.search.syntax import MAX_LENGTH
from tracker.queries.views import ItemView
from tracker.views import pane
from tracker.views.base import signed_in

SIZES = {-100: "Last 100", -500: "Last 500", 100: "First 100", 500: "First 500", 0: f"All, to {MOST_ROWS:,}"}
MOST_SELECTED = 10_000
ITEMS_FOR_SUGGESTIONS = 200
MOST_SUGGESTIONS = 40
# The filters that have no field above the list.
_CHIPS = {"alertkey": "Key: {}", "assignee": "Assignee: {}", "tag": "Tag: {}", "approval": "Awaiting my approval"}


@require_safe
@signed_in
def desk(request: HttpRequest, access: Access) -> HttpResponse:
    window = Window(request.GET)
    news = _news(window, access, ROWS_A_ROUND)
    context = {
        **_navigation(request, access, window.view),
        "counts": news["counts"],
        "rows": news.pop("rows", {}).values(),
        "news": news,
        "creatable": access.creatable,
        "has_cases": any(tracker.case for tracker in access.creatable),
        "works_any": any(map(access.works, access.audiences)),
        "most_selected": MOST_SELECTED,
        "most_together": MOST_TOGETHER,
        "most_rows": MOST_ROWS,
        "severities": CHOICES["severity"],
        "sizes": SIZES,
        "max_search": MAX_LENGTH,
        "search_fields": [name for name in FIELDS if name != "is"],
        "search_flags": list(FLAGS),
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
    return HttpResponse(exactjson.encode(_news(Window(request.GET), access)), "application/json")


@require_safe
@signed_in
def navigation(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "tracker/views/parts.html", _navigation(request, access, ItemView.parse(request.GET)))


@require_safe
@signed_in
def members(request: HttpRequest, access: Access) -> HttpResponse:
    """The items of a group that is being ticked."""
    view = ItemView.read(request.GET.get("query", ""))
    return JsonResponse({"items": groups.ids_in(access, view, request.GET.get("key", ""), MOST_SELECTED)})


@require_safe
@signed_in
def choose_columns(request: HttpRequest, access: Access) -> HttpResponse:
    view = ItemView.parse(request.GET)
    ids = lists.page_ids(access, view.wanted, ITEMS_FOR_SUGGESTIONS, sort=view.sort, oldest_first=view.max_rows > 0)
    suggested = columns.suggested(access.items().filter(pk__in=ids).order_by("-pk"), MOST_SUGGESTIONS)
    # The usual columns leave out the tracker where all items have the same.
    chosen = [
        each for each in view.columns if each.name != "tracker" or view.has_own_columns or not view.wanted.tracker
    ]
    context = {
        "chosen": chosen,
        "offered": list(dict.fromkeys([*chosen, *suggested, *columns.COLUMNS.values()]))[1:],
        "most": columns.MOST_COLUMNS - 1,
        "max_name": columns.MAX_NAME_LENGTH,
    }
    return render(request, "tracker/views/columns.html", context)


@require_safe
@signed_in
def unread(request: HttpRequest, access: Access) -> HttpResponse:
    """The number on the link to the inbox."""
    return HttpResponse(str(unread_count(access)), "text/plain")


def _news(window: Window, access: Access, most_rows: int | None = None) -> dict[str, Any]:
    return window.news(Round(frozenset(), access.catalog), access, most_rows)


def _navigation(request: HttpRequest, access: Access, view: ItemView) -> dict[str, Any]:
    offered = sorted(saved_views.of_reader(access), key=lambda each: each.name.casefold())
    saved = next((each for each in offered if str(each.pk) == request.GET.get("view")), None)
    built_in = "" if saved else _built_in(view)
    chips = [(name, label.format(value)) for name, label in _CHIPS.items() if (value := getattr(view.wanted, name))]
    layout = urlencode({name: value for name in ("sort", "group", "columns") if (value := request.GET.get(name))})
    return {
        "view": view,
        "wanted": view.wanted,
        "title": saved.name if saved else built_in or _title(access, view),
        "chips": [] if built_in else chips,
        # It goes along from one queue of a tracker to another.
        "layout": layout and f"&{layout}",
        "built_in": saved_views.BUILT_IN,
        "built_in_shown": built_in,
        "saved": saved,
        "is_changed": saved and saved.query != view.query,
        "may_change_view": saved and saved_views.may_change(access, saved),
        "saved_views": [(each, saved_views.address(each), saved_views.sharing(each, access)) for each in offered],
        "trackers": [(tracker, access.catalog.queues_of[tracker.pk]) for tracker in access.trackers],
    }


def _built_in(view: ItemView) -> str:
    """The built-in view that this one is, or is a search of."""
    wanted = replace(view.wanted, q="")
    return next((name for name, query in saved_views.BUILT_IN.items() if ItemView.read(query).wanted == wanted), "")


def _title(access: Access, view: ItemView) -> str:
    for tracker in access.trackers:
        if tracker.name == view.wanted.tracker:
            queues = [queue.label for queue in access.catalog.queues_of[tracker.pk] if queue.name == view.wanted.queue]
            return " · ".join([tracker.label, *queues])
    return " · ".join(filter(None, [view.wanted.tracker or "All trackers", view.wanted.queue]))
