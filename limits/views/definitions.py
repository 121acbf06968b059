"""The list of limits, and one limit with its versions."""

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from limits import charts, wording
from limits.actions.scheduling import set_scheduled
from limits.models import CubeRight, Proposal
from limits.queries import alerts, board, history, limits, proposals
from limits.queries.cubes import visible_cubes
from limits.queries.standings import standings
from limits.terms import Polling
from limits.views import proposing
from limits.views.asking import cube_filters, kind_of
from tracker.common.schedules import today
from tracker.public.items import Access
from tracker.public.pages import numbered_page, signed_in

PAGE_SIZE = 100
MOST_PENDING = 10
MOST_ITEMS = 5


def _filters(request: HttpRequest) -> dict[str, str]:
    return {"state": "live"} | cube_filters(request, limits.FILTERS)


@require_GET
@signed_in
def limit_list(request: HttpRequest, access: Access) -> HttpResponse:
    filters, day = _filters(request), today()
    found = limits.matching(access, filters).order_by("name", "start_date", "pk")
    page = numbered_page(request, found, PAGE_SIZE)
    standing_of = standings(page)
    pending = proposals.pending(access).order_by("-pk")
    context = {
        "title": "Limits",
        "page": page,
        "rows": [(limit, terms := limit.terms, terms.increase_on(day), standing_of[limit.pk]) for limit in page],
        "filters": filters,
        "cubes": visible_cubes(access).order_by("server", "name"),
        "states": limits.STATES,
        "pollings": list(Polling),
        "pending": pending[:MOST_PENDING],
        "more_pending": max(pending.count() - MOST_PENDING, 0),
        "tracker": proposals.tracker_name(access),
        "may_propose": bool(proposals.may_propose(access)),
    }
    return render(request, "limits/limits.html", context)


@require_GET
@signed_in
def download(request: HttpRequest, access: Access) -> FileResponse:
    return limits.download(access, kind_of(request), _filters(request))


@require_GET
@signed_in
def one_limit(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    limit = limits.one(access, id)
    terms, versions = limit.terms, limit.versions.select_related("proposal").order_by("-number")
    page = numbered_page(request, versions, PAGE_SIZE)
    previous = versions.filter(number__lt=page[-1].number).first()
    context = {
        "title": limit.name,
        "limit": limit,
        "standing": standings([limit])[limit.pk],
        "unit": board.unit_of(limit.cube, terms),
        "chart": charts.draw(history.history(limit, history.RECENT), absolute=limit.absolute),
        "outdated": history.outdated_dates(limit),
        "items": [episode.item for episode in alerts.episodes_of(limit)[:MOST_ITEMS]],
        "increase": terms.increase_on(today()),
        "lines": wording.compare(None, terms),
        "page": page,
        "versions": [
            (new, [line for line in wording.compare(old.terms if old else None, new.terms) if line.changed])
            for new, old in zip(page, [*page[1:], previous], strict=True)
        ],
        "pending": proposals.pending(access).filter(limit=limit).order_by("-pk")[:PAGE_SIZE],
        "may_propose": not limit.retired and access.holds(CubeRight.WORK, limit.cube_id),
        "may_schedule": not limit.retired and access.holds(CubeRight.APPROVE, limit.cube_id),
    }
    return render(request, "limits/limit.html", context)


@require_POST
@signed_in
def schedule(request: HttpRequest, access: Access, id: int, scheduled: bool) -> HttpResponse:
    limit = set_scheduled(access.actor, id, scheduled=scheduled)
    messages.success(request, f"{limit.name} is {'monitored again' if scheduled else 'no longer monitored'}.")
    return redirect("limits:limit", id)


urlpatterns = [
    path("definitions/", limit_list, name="limits"),
    path("definitions/new/", proposing.new, name="new-limit"),
    path("definitions/upload/", proposing.upload, name="upload-limits"),
    path("definitions/download/", download, name="download-limits"),
    path("definitions/<int:id>/", one_limit, name="limit"),
    path("definitions/<int:id>/schedule/", schedule, {"scheduled": True}, name="schedule-limit"),
    path("definitions/<int:id>/unschedule/", schedule, {"scheduled": False}, name="unschedule-limit"),
    *(
        path(f"definitions/<int:id>/{kind}/", proposing.change, {"kind": kind}, name=f"{kind}-limit")
        for kind in (Proposal.Kind.CHANGE, Proposal.Kind.RETIRE, Proposal.Kind.INCREASE)
    ),
]
