"""Listing, reading, creating and editing items."""

from functools import partial

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker import catalog
from tracker.actions.creation import create_item
from tracker.actions.editing import edit_payload
from tracker.api import answers, shapes
from tracker.api.base import View
from tracker.api.schema import ITEM_FILTERS, PAGING
from tracker.models import Item
from tracker.queries import history, lists
from tracker.queries.filters import ItemFilter
from tracker.queries.rows import item_row
from tracker.queries.sorting import NAMES, Sort

SORT = OpenApiParameter(
    "sort", str, description=f"Such as `-severity,sym`, from: {', '.join(NAMES)} and `payload.NAME`."
)


def changed(item: Item, status: int = 200) -> Response:
    """The answer to an action."""
    return Response(item_row(item, catalog.unsafe_last_seen()), status)


class Items(View):
    @extend_schema(
        operation_id="list_items", parameters=[*ITEM_FILTERS, SORT, *PAGING], responses=answers.page_of(answers.Item)
    )
    def get(self, request: Request) -> Response:
        """The items that you may see, newest first unless they are sorted."""
        access, given = self.access(), self.query([*ItemFilter.names(), "sort"])
        sort, cursor = Sort.parse(given.pop("sort", "")), request.query_params.get("cursor")
        items, cursor = lists.sorted_page(access, ItemFilter.parse(given), sort, self.page_size(), cursor)
        return self.page([item_row(item, access.catalog) for item in items], cursor)

    @extend_schema(operation_id="create_item", request=shapes.NewItem, responses={201: answers.Item})
    def post(self, request: Request) -> Response:
        """Create an item or a case by hand, with all of its links or not at all."""
        body = self.body(shapes.NewItem)
        links = [(link["type"], link["item"]) for link in body.pop("links", [])]
        return changed(create_item(self.actor, links=links, **body), 201)


class OneItem(View):
    @extend_schema(operation_id="read_item", responses=answers.Item)
    def get(self, request: Request, id: int) -> Response:
        access = self.access()
        return Response(item_row(access.item(id), access.catalog))

    @extend_schema(operation_id="edit_item", request=shapes.Edit, responses=answers.Item)
    def patch(self, request: Request, id: int) -> Response:
        """Edit the payload. The edits outlast reissues."""
        edit = self.body(shapes.Edit)
        return changed(edit_payload(self.actor, id, edit.pop("payload"), **edit))


class History(View):
    @extend_schema(operation_id="list_history", parameters=PAGING, responses=answers.page_of(answers.Entry))
    def get(self, request: Request, id: int) -> Response:
        """Everything that happened to the item, newest first."""
        access = self.access()
        return self.page_by("seq", partial(history.entries, access, access.item(id)))


class ItemAlerts(View):
    @extend_schema(operation_id="list_alerts", parameters=PAGING, responses=answers.page_of(answers.KeptAlert))
    def get(self, request: Request, id: int) -> Response:
        """The item's alerts as they were accepted, newest first."""
        return self.page_by("seq", partial(history.alerts, self.access().item(id)))
