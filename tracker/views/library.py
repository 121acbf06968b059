"""The Library: workflows as graphs, and an item's path through its own."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from tracker.access import Access
from tracker.common.errors import NotFound
from tracker.common.web import whole_number
from tracker.models import Tracker
from tracker.queries.lists import MAX_ID
from tracker.queries.trails import trail
from tracker.queries.workflows import graph
from tracker.views.base import is_fetch, signed_in


@require_safe
@signed_in
def library(request: HttpRequest, access: Access) -> HttpResponse:
    context: dict[str, Any] = {"title": "Library", "epoch": access.catalog.epoch}
    chosen, steps = None, []
    if item_id := request.GET.get("item"):
        item = access.item(whole_number(item_id.strip().removeprefix("#"), "item", 0, MAX_ID))
        chosen, steps = access.catalog.trackers[item.tracker_id], trail(access, item)
        context |= {"item": item, "steps": steps, "unlisted": steps[-1].number + 1 - len(steps)}
    elif name := request.GET.get("tracker"):
        chosen = _visible(access, name)
    shown = [chosen] if chosen else access.trackers
    context |= {
        "chosen": chosen,
        "trackers": access.trackers,
        "workflows": [(tracker, graph(tracker, access.catalog, steps)) for tracker in shown],
    }
    return render(request, "library/shelf.html" if is_fetch(request) else "library/library.html", context)


def _visible(access: Access, name: str) -> Tracker:
    for tracker in access.trackers:
        if tracker.name == name:
            return tracker
    raise NotFound(f"There is no tracker {name[:100]!r} that you may see.")


routes = [path("library/", library, name="library")]
