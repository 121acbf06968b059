"""The board, and evaluating on request."""

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from limits import drafting
from limits.actions.evaluation import evaluate
from limits.api.evaluation import sentence
from limits.models import Cube, CubeRight
from limits.queries import board, exports, limits, proposals
from limits.queries.cubes import known_cube, visible_cubes
from limits.terms import Polling
from limits.views.asking import cube_filters, kind_of
from tracker.common.errors import Conflict, Invalid, NotFound, Unavailable
from tracker.public.items import Access
from tracker.public.pages import numbered_page, signed_in

PAGE_SIZE = 100
_TILES = {
    "breach": "in breach",
    "warning": "in warning",
    "unknown": "not known",
    "within": "within limit",
    "idle": "not in force",
}


@require_GET
@signed_in
def home(request: HttpRequest, access: Access) -> HttpResponse:
    filters = cube_filters(request, board.FILTERS)
    ids, counts = board.board(access, filters)
    page = numbered_page(request, ids, PAGE_SIZE)
    cubes = [*visible_cubes(access).order_by("server", "name")]
    named = filters.get("server"), filters.get("cube")
    chosen = next((cube for cube in cubes if (cube.server, cube.name) == named), None)
    context = {
        "title": "Board",
        "page": page,
        "rows": board.rows_of(page),
        "tiles": [(group, tone, counts[group], _TILES[group]) for tone, group in board.GROUPS.items()],
        "filters": filters,
        "cubes": cubes,
        "chosen": chosen,
        "pollings": list(Polling),
        "pending": proposals.pending(access).count(),
        "may_propose": bool(proposals.may_propose(access)),
        "may_evaluate": chosen and access.holds(CubeRight.WORK, chosen.pk),
    }
    return render(request, "limits/board.html", context)


@require_GET
@signed_in
def download(request: HttpRequest, access: Access) -> FileResponse:
    return exports.board_file(access, kind_of(request), cube_filters(request, board.FILTERS))


@require_POST
@signed_in
def evaluate_cube(request: HttpRequest, access: Access, server: str, name: str) -> HttpResponse:
    _evaluate(request, access, known_cube(access, server, name), None)
    return redirect(reverse("limits:home", query={"cube": f"{server}/{name}"}))


@require_POST
@signed_in
def evaluate_limit(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    limit = limits.one(access, id)
    _evaluate(request, access, limit.cube, limit.name)
    return redirect("limits:limit-history" if "as_of" in request.POST else "limits:limit", id)


def _evaluate(request: HttpRequest, access: Access, cube: Cube, name: str | None) -> None:
    try:
        day = drafting.read_date("The date", request.POST.get("as_of"))
        done = evaluate(access.actor, cube.server, cube.name, name, day)
    except (Invalid, Conflict, NotFound, Unavailable) as refusal:
        messages.error(request, refusal.detail)
    else:
        is_quiet = done.checks and not (done.caution or done.faulty or any(check.alerts for check in done.checks))
        messages.add_message(request, messages.INFO if is_quiet else messages.WARNING, sentence(done))


urlpatterns = [
    path("", home, name="home"),
    path("download/", download, name="download-board"),
    path("cubes/<str:server>/<str:name>/evaluate/", evaluate_cube, name="evaluate-cube"),
    path("definitions/<int:id>/evaluate/", evaluate_limit, name="evaluate-limit"),
]
