from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from tracker.api.base import View
from tracker.api.schema import ITEM_FILTERS
from tracker.common.tables.writing import KINDS
from tracker.queries import columns, exports
from tracker.queries.filters import ItemFilter
from tracker.queries.sorting import Sort

_LAYOUT = [
    OpenApiParameter("kind", enum=KINDS, default="csv"),
    OpenApiParameter("sort", description="As for the list of items."),
    OpenApiParameter("columns", description=f"With commas between them: {', '.join(columns.COLUMNS)}, payload.NAME."),
]


class Export(View):
    @extend_schema(
        operation_id="export_items",
        parameters=[*ITEM_FILTERS, *_LAYOUT],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request) -> FileResponse:
        """Every item that you may see and that matches, as CSV or XLSX. Times are in your zone."""
        given = self.query([*ItemFilter.names(), *(each.name for each in _LAYOUT)])
        kind, order, named = given.pop("kind", "csv"), Sort.parse(given.pop("sort", "")), given.pop("columns", "")
        chosen = columns.parse(named) if named else exports.EVERY_COLUMN
        return exports.download(self.access(), ItemFilter.parse(given), order, chosen, kind)


routes = [path("items/export/", Export.as_view(), name="export")]
