from django.http import FileResponse, HttpRequest
from django.urls import path
from django.views.decorators.http import require_GET

from tracker.access import Access
from tracker.queries import exports
from tracker.queries.views import ItemView
from tracker.views.base import signed_in


@require_GET
@signed_in
def export(request: HttpRequest, access: Access, kind: str) -> FileResponse:
    """All of the view that the same query shows on the desk, however few rows that draws."""
    view = ItemView.parse(request.GET.dict())
    columns = view.columns if view.has_own_columns else exports.EVERY_COLUMN
    return exports.download(access, view.wanted, view.order, columns, kind)


routes = [path("items/export.<slug:kind>", export, name="export")]
