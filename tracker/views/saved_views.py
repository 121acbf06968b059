"""The dialogs that save, change and delete a view. Each answers with the address that the desk should show next."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path

from tracker.access import Access
from tracker.actions.saved_views import MAX_NAME_LENGTH, change_view, delete_view, save_view
from tracker.models.views import SavedView
from tracker.queries import saved_views
from tracker.queries.views import ItemView
from tracker.views.dialogs.base import dialog


@dialog
def save(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "GET":
        return _form(request, access, None)
    name, query, shared_with = (request.POST.get(each, "") for each in ("name", "query", "shared_with"))
    return _saved(save_view(access.actor, name, query, shared_with))


@dialog
def change(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    if request.method == "GET":
        return _form(request, access, saved_views.one(access, id))
    posted = {each: request.POST.get(each) for each in ("name", "query", "shared_with")}
    return _saved(change_view(access.actor, id, **posted))


@dialog
def delete(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    view = saved_views.one(access, id)
    if request.method == "GET":
        return render(request, "tracker/views/delete.html", {"saved": view})
    delete_view(access.actor, id)
    return JsonResponse({"saying": f"Deleted the view {view.name}.", "address": view.query})


def _form(request: HttpRequest, access: Access, saved: SavedView | None) -> HttpResponse:
    shared_with = access.catalog.groups.get(saved.shared_with_id or 0) if saved else None
    context = {
        "saved": saved,
        "query": ItemView.read(request.GET.get("query", "")).query,
        "shared_with": shared_with,
        "groups": sorted({*saved_views.own_groups(access), *filter(None, [shared_with])}),
        "max_name": MAX_NAME_LENGTH,
    }
    return render(request, "tracker/views/save.html", context)


def _saved(view: SavedView) -> HttpResponse:
    return JsonResponse({"saying": f"Saved the view {view.name}.", "address": saved_views.address(view)})


routes = [
    path("desk/views/", save, name="save-view"),
    path("desk/views/<int:id>/", change, name="change-view"),
    path("desk/views/<int:id>/delete/", delete, name="delete-view"),
]
