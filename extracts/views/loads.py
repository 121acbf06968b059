"""Loading trading data, and the loads so far."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods

from extracts.actions import loading
from extracts.api.loads import load_upload
from extracts.models import Right
from extracts.queries import entities, runs
from extracts.source.layout import LAYOUTS
from tracker.common.errors import Conflict, Invalid, TooLarge, Unavailable
from tracker.public.items import Access
from tracker.public.pages import page_by_id, signed_in

MOST_NOTES = 20


@require_http_methods(["GET", "POST"])
@signed_in
def loads(request: HttpRequest, access: Access) -> HttpResponse:
    refusal = None
    if request.method == "POST":
        try:
            _tell(request, _load(request, access))
            return redirect("extracts:loads")
        except (Invalid, Conflict, TooLarge, Unavailable) as error:
            refusal = error
    loadable = list(entities.allowing(access, Right.LOAD))
    context = {
        "from_files": [each.code for each in loadable if not each.database],
        "from_views": [each.code for each in loadable if each.database],
        "layouts": LAYOUTS,
        "refusal": refusal,
        "needs_confirmation": refusal and refusal.code == loading.NEEDS_CONFIRMATION,
        "typed": request.POST,
    }
    context |= page_by_id(request, runs.loads(access))
    return render(request, "extracts/loads.html", context, status=refusal.status if refusal else 200)


def _load(request: HttpRequest, access: Access) -> loading.Loaded:
    if "views_of" in request.POST:
        return loading.load_views(access.actor, request.POST["views_of"], confirm="confirm" in request.POST)
    return load_upload(access, request)


def _tell(request: HttpRequest, loaded: loading.Loaded) -> None:
    if codes := ", ".join(book.entity.code for book in loaded.books):
        messages.success(request, f"The data of {codes} has been loaded. Snapshots change only with the next run.")
    else:
        messages.warning(request, loading.NO_ENTITY)
    for note in loaded.skipped[:MOST_NOTES]:
        messages.warning(request, f"Left out of {note}")
    if (more := len(loaded.skipped) - MOST_NOTES) > 0:
        messages.warning(request, f"And {more:,} more.")


routes = [path("data/", loads, name="loads")]
