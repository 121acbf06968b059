from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from tracker.access import Access
from tracker.queries import home
from tracker.queries.reports.shapes import desk_link
from tracker.queries.rows import shown_item
from tracker.views.base import signed_in


@require_safe
@signed_in
def page(request: HttpRequest, access: Access) -> HttpResponse:
    found = list(home.needs(access))
    needs = [
        {
            "need": need,
            "filter": wanted,
            "total": total,
            "link": desk_link(wanted),
            "rows": [shown_item(each, access.catalog) for each in newest],
        }
        for need, wanted, total, newest in found
    ]
    mentioned, mentions = home.mentions(access)
    context = {
        "needs": needs,
        "waiting": [each for each in needs if each["rows"]],
        "clear": [need.title for need, _, total, _ in found if not total.number],
        "mentioned": mentioned,
        "mentions": mentions,
        "sees_any": bool(access.trackers),
    }
    return render(request, "tracker/home.html", context)


routes = [path("home/", page, name="home")]
