"""Limits, their versions, and proposals to change them."""

from collections.abc import Callable
from typing import Any

from django.http import FileResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from limits import sheets
from limits.actions.proposals import Kind, propose_change, propose_limit
from limits.actions.scheduling import set_scheduled
from limits.actions.uploading import upload_limits
from limits.api import limit_shapes as shapes
from limits.models import Proposal
from limits.queries import limits, proposals
from tracker.common.errors import Invalid
from tracker.common.transfers import uploaded
from tracker.common.web import whole_number
from tracker.public.api import MAX_ID, PAGING, View, page_of

_CHOICES = {"state": limits.STATES}
_FILTERS = [OpenApiParameter(name, enum=_CHOICES.get(name)) for name in limits.FILTERS]
_PROPOSED = {201: shapes.LimitProposal}


class _View(View):
    def proposed(self, made: list[Proposal]) -> list[dict[str, Any]]:
        access, ids = self.access(), [each.pk for each in made]
        return shapes.proposal_rows(access, proposals.visible(access).filter(pk__in=ids).order_by("pk"))


class Limits(_View):
    @extend_schema(operation_id="list_limits", parameters=[*_FILTERS, *PAGING], responses=page_of(shapes.StoredLimit))
    def get(self, request: Request) -> Response:
        """The approved limits of the cubes that you may see."""
        rows, cursor = self.newest(limits.matching(self.access(), self.query(limits.FILTERS)))
        return self.page(shapes.limit_rows(rows), cursor)

    @extend_schema(operation_id="propose_limit", request=shapes.NewLimit, responses=_PROPOSED)
    def post(self, request: Request) -> Response:
        """Propose a new limit. It exists once a second person approves."""
        return Response(self.proposed([propose_limit(self.actor, **self.body(shapes.NewLimit))])[0], 201)


class OneLimit(_View):
    @extend_schema(operation_id="get_limit", responses=shapes.StoredLimit)
    def get(self, request: Request, id: int) -> Response:
        """A limit's approved terms."""
        return Response(shapes.limit_row(limits.one(self.access(), id)))


class Versions(_View):
    @extend_schema(operation_id="list_limit_versions", parameters=PAGING, responses=page_of(shapes.StoredLimitVersion))
    def get(self, request: Request, id: int) -> Response:
        """Every version that the limit has had."""
        self.query()
        rows, cursor = self.newest(limits.one(self.access(), id).versions.select_related("proposal"))
        return self.page(shapes.version_rows(rows), cursor)


def _proposing(kind: str, shape: type[shapes.Written], description: str) -> Callable[..., Any]:
    class Proposing(_View):
        @extend_schema(operation_id=f"{kind}_limit", description=description, request=shape, responses=_PROPOSED)
        def post(self, request: Request, id: int) -> Response:
            return Response(self.proposed([propose_change(self.actor, id, kind, **self.body(shape))])[0], 201)

    return Proposing.as_view()


class Schedule(_View):
    @extend_schema(operation_id="schedule_limit", request=None, responses=shapes.StoredLimit)
    def post(self, request: Request, id: int) -> Response:
        """Undo an unscheduling. It needs `approve`."""
        return Response(shapes.limit_row(set_scheduled(self.actor, id, scheduled=True)))

    @extend_schema(operation_id="unschedule_limit", responses={200: shapes.StoredLimit})
    def delete(self, request: Request, id: int) -> Response:
        """Stop the limit's automatic evaluation. It needs `approve`."""
        return Response(shapes.limit_row(set_scheduled(self.actor, id, scheduled=False)))


class Sheet(_View):
    @extend_schema(
        operation_id="download_limits",
        parameters=[*_FILTERS, OpenApiParameter("kind", enum=["csv", "xlsx"], default="csv")],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request) -> FileResponse:
        """The live limits, as a spreadsheet to edit and upload."""
        filters = self.query([*limits.FILTERS, "kind"])
        return limits.download(self.access(), filters.pop("kind", "csv"), filters)

    @extend_schema(
        operation_id="upload_limits",
        request={"multipart/form-data": shapes.LimitSheet},
        responses={200: shapes.LimitUpload, 201: shapes.LimitUpload},
    )
    def post(self, request: Request) -> Response:
        """Propose what each row of a spreadsheet says. One bad row refuses them all."""
        data, form = uploaded(request._request, sheets.MAX_BYTES).read(), request._request.POST
        done = upload_limits(self.actor, data, form.get("decimal_mark"), form.get("date_order"))
        return Response(done._asdict() | {"proposals": self.proposed(done.proposals)}, 201 if done.proposals else 200)


class Proposals(_View):
    @extend_schema(
        operation_id="list_limit_proposals",
        parameters=[OpenApiParameter("state", enum=proposals.STATES), OpenApiParameter("limit", int), *PAGING],
        responses=page_of(shapes.LimitProposal),
    )
    def get(self, request: Request) -> Response:
        """Proposals, decided or not. They are decided by their items' transitions."""
        found, filters = proposals.visible(self.access()), self.query(["state", "limit"])
        if "state" in filters:
            if filters["state"] not in proposals.STATES:
                raise Invalid(f"state is one of {', '.join(proposals.STATES)}.", code="invalid_filter")
            found = found.filter(item__queue__role=filters["state"])
        if "limit" in filters:
            pk = whole_number(filters["limit"], "limit", 1, MAX_ID)
            found = found.filter(limit=pk) | found.filter(version__limit=pk)
        rows, cursor = self.newest(found)
        return self.page(shapes.proposal_rows(self.access(), rows), cursor)


class OneProposal(_View):
    @extend_schema(operation_id="get_limit_proposal", responses=shapes.LimitProposal)
    def get(self, request: Request, id: int) -> Response:
        """A proposal, with the terms before and after."""
        access = self.access()
        return Response(shapes.proposal_rows(access, [proposals.one(access, id)])[0])


_CHANGES = [
    (Kind.CHANGE, shapes.LimitChange, "Propose a change. What is left out stays, and null takes a value away."),
    (Kind.RETIRE, shapes.LimitRetirement, "Propose to retire the limit."),
    (Kind.INCREASE, shapes.LimitIncrease, "Propose looser bounds for some days."),
]

urlpatterns = [
    path("limits/", Limits.as_view(), name="limits"),
    path("limits/sheet/", Sheet.as_view(), name="limit-sheet"),
    path("limits/<int:id>/", OneLimit.as_view(), name="limit"),
    path("limits/<int:id>/versions/", Versions.as_view(), name="limit-versions"),
    path("limits/<int:id>/schedule/", Schedule.as_view(), name="limit-schedule"),
    *(path(f"limits/<int:id>/{each[0]}/", _proposing(*each), name=f"limit-{each[0]}") for each in _CHANGES),
    path("limit-proposals/", Proposals.as_view(), name="limit-proposals"),
    path("limit-proposals/<int:id>/", OneProposal.as_view(), name="limit-proposal"),
]
