"""An item's links, and progressing the items at their other ends."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tracker import catalog
from tracker.actions.links import add_links, remove_link
from tracker.actions.progress import progress_case
from tracker.api import answers, shapes
from tracker.api.base import View
from tracker.api.schema import PAGING
from tracker.queries import links
from tracker.queries.links import Linked


def _rows(found: list[Linked]) -> list[dict[str, Any]]:
    rows, known = [], catalog.unsafe_last_seen()
    for _, reading, other in found:
        known = known.knowing(other)
        rows.append(
            {
                "id": other.pk,
                "name": other.summary or other.sym,
                "link": reading.text,
                "tracker": known.trackers[other.tracker_id].name,
                "queue": known.queues[other.queue_id].name,
            }
        )
    return rows


class Links(View):
    @extend_schema(operation_id="list_links", parameters=PAGING, responses=answers.page_of(answers.Link))
    def get(self, request: Request, id: int) -> Response:
        """The linked items that you may see, the newest link first."""
        self.query()
        access, (size, before) = self.access(), self.paging()
        found = links.of_item(access, access.item(id), size + 1, before)
        return self.page(_rows(found[:size]), found[size - 1].link_id if len(found) > size else None)

    @extend_schema(operation_id="add_links", request=shapes.NewLinks, responses={201: answers.page_of(answers.Link)})
    def post(self, request: Request, id: int) -> Response:
        """Link the item to others, to all of them or none."""
        body = self.body(shapes.NewLinks)
        return Response({"results": _rows(add_links(self.actor, id, body["type"], body["items"])), "next": None}, 201)


class OneLink(View):
    @extend_schema(
        operation_id="remove_link",
        parameters=[OpenApiParameter("type", description="As it reads from the item. Without it, every type.")],
        responses={204: None},
    )
    def delete(self, request: Request, id: int, other: int) -> Response:
        """Remove the link between two items."""
        remove_link(self.actor, id, other, self.query(["type"]).get("type"))
        return Response(status=204)


class Progress(View):
    @extend_schema(operation_id="progress_links", request=shapes.Progress, responses=answers.Progressed)
    def post(self, request: Request, id: int) -> Response:
        """Move a case's open linked items straight to a queue."""
        done = progress_case(self.actor, id, **self.body(shapes.Progress))
        skipped = [{"id": pk, "code": why.code, "detail": why.detail} for pk, why in done if why]
        return Response({"progressed": [pk for pk, why in done if not why], "skipped": skipped})


routes = [
    path("items/<int:id>/links/", Links.as_view(), name="links"),
    path("items/<int:id>/links/<int:other>/", OneLink.as_view(), name="link"),
    path("items/<int:id>/progress/", Progress.as_view(), name="progress"),
]
