from django.http import FileResponse, HttpRequest
from django.urls import path
from django.views.decorators.http import require_http_methods

from tracker.access import Access
from tracker.queries import exports
from tracker.queries.bulk import require_within_limit
from tracker.queries.filters import ItemFilter
from tracker.queries.views import ItemView
from tracker.views.base import signed_in
from tracker.views.dialogs.base import item_ids


@require_http_methods(["GET", "POST"])
@signed_in
def export(request: HttpRequest, access: Access, kind: str) -> FileResponse:
    """All of the view that the same query shows on the desk, or else the items that are posted as `selected`."""
    view = ItemView.parse(request.GET.dict())
    columns = view.columns if view.has_own_columns else exports.EVERY_COLUMN
    if ticked := item_ids(request.POST.get("selected", ""), check=require_within_limit):
        return exports.download(access, ItemFilter(), view.order, columns, kind, among=ticked)
    return exports.download(access, view.wanted, view.order, columns, kind)


routes = [path("items/export.<slug:kind>", export, name="export")]
