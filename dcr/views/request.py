"""One request, and what stewards do to it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from dcr.queries import grants, requests, timeline
from dcr.stages import CORRECTABLE
from tracker.common.errors import Refusal
from tracker.common.web import whole_number
from tracker.public import add_comment, make_transition
from tracker.public.api import MAX_ID
from tracker.public.items import Access, paths_from
from tracker.public.pages import signed_in


@require_http_methods(["GET", "POST"])
@signed_in
def one(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "GET":
        return render(request, "dcr/request.html", _shown(access, id))
    comment = request.POST.get("comment", "")
    try:
        requests.one(access, id)
        if transition := request.POST.get("transition"):
            version = whole_number(request.POST.get("version"), "version", 0, MAX_ID)
            make_transition(access.actor, id, transition, comment=comment, version=version)
        else:
            add_comment(access.actor, id, comment)
    except Refusal as refusal:
        context = _shown(access, id) | {"refusal": refusal, "comment": comment}
        return render(request, "dcr/request.html", context, status=refusal.status)
    return redirect("dcr:request", id)


def _shown(access: Access, id: int) -> dict[str, Any]:
    found = requests.one(access, id)
    (row,) = requests.rows(access, [found])
    item, works = found.item, grants.works(access)
    assignee = item.assignee_user or item.assignee_group
    return {
        "row": row,
        "item": item,
        "assignee": assignee,
        "at_entry": sorted(row["at_entry"].items()),
        "validation": list(row["validation"].items()),
        "external_info": dict(sorted(row["externalInfo"].items())),
        "is_unshared": bool(found.unshared),
        "timeline": timeline.of(access, found),
        "works": works,
        "paths": paths_from(item, access) if works and found.is_open else [],
        "may_resubmit": works and row["stage"] in CORRECTABLE and not row["replaced_by"],
    }


routes = [path("requests/<int:id>/", one, name="request")]
