"""The pages of cubes: how fresh each is, its loads, and sending, confirming and withdrawing them."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from limits.actions.loads import NeedsConfirmation, confirm_load, withdraw_load
from limits.api.cubes import load_upload
from limits.models import Cube, CubeRight
from limits.models.cubes import FILE
from limits.queries.cubes import known_cube, known_cubes
from limits.queries.freshness import with_freshness
from limits.queries.loads import dates_of, load_numbered, loads_of
from tracker.common.errors import Conflict, Invalid, TooLarge
from tracker.public.items import Access
from tracker.public.pages import numbered_page, signed_in

PAGE_SIZE = 25


@require_GET
@signed_in
def cubes(request: HttpRequest, access: Access) -> HttpResponse:
    page = numbered_page(request, known_cubes(access), 4 * PAGE_SIZE)
    with_freshness([cube for cube in page if access.sees(cube.pk)])
    return render(request, "limits/cubes/list.html", {"page": page})


@require_http_methods(["GET", "POST"])
@signed_in
def one_cube(request: HttpRequest, access: Access, server: str, name: str) -> HttpResponse:
    cube, refusal = known_cube(access, server, name), None
    if request.method == "POST":
        try:
            load = load_upload(access, cube, request)
            messages.success(request, "The file has been loaded.")
            return redirect("limits:load", server, name, load.pk)
        except NeedsConfirmation as waiting:
            return redirect("limits:load", server, name, waiting.load.pk)
        except (Invalid, TooLarge) as error:
            refusal = error
    context = _about(access, cube) | {
        "page": numbered_page(request, loads_of(access, cube), PAGE_SIZE),
        "refusal": refusal,
        "typed": request.POST,
    }
    if access.sees(cube.pk):
        with_freshness([cube])
        context["dates"] = dates_of(cube)[:5]
    return render(request, "limits/cubes/cube.html", context, status=refusal.status if refusal else 200)


@require_http_methods(["GET", "POST"])
@signed_in
def one_load(request: HttpRequest, access: Access, server: str, name: str, id: int) -> HttpResponse:
    cube = known_cube(access, server, name)
    if request.method == "GET":
        return render(
            request, "limits/cubes/load.html", _about(access, cube) | {"load": load_numbered(access, cube, id)}
        )
    try:
        if "confirm" in request.POST:
            load = confirm_load(access.actor, cube, id)
        else:
            load = withdraw_load(access.actor, cube, id, request.POST.get("reason", ""))
        messages.success(request, f"The file has been {load.state}.")
    except (Invalid, Conflict) as refusal:
        messages.error(request, refusal.detail)
    return redirect("limits:load", server, name, id)


def _about(access: Access, cube: Cube) -> dict[str, Any]:
    takes_files = cube.source == FILE
    return {"cube": cube, "takes_files": takes_files, "may_load": takes_files and access.holds(CubeRight.LOAD, cube.pk)}


urlpatterns = [
    path("cubes/", cubes, name="cubes"),
    path("cubes/<str:server>/<str:name>/", one_cube, name="cube"),
    path("cubes/<str:server>/<str:name>/loads/<int:id>/", one_load, name="load"),
]
