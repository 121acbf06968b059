"""Data change requests, and the vendor's events."""

from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from dcr import request_sheet
from dcr.actions import events, raising
from dcr.api import shapes
from dcr.asking import Asked
from dcr.queries import requests
from dcr.queries.filters import EVENT_FILTERS, FILTERS
from tracker.common import jsonlist
from tracker.common.errors import Invalid, Refusal
from tracker.common.transfers import uploaded
from tracker.public.api import PAGING, View, page_of

_SHEET = {
    "type": "object",
    "properties": {"file": {"type": "string", "format": "binary"}, "dry_run": {"type": "boolean"}},
    "required": ["file"],
}


def _filters(names: Sequence[str]) -> list[OpenApiParameter]:
    return [*shapes.filters(names), *PAGING]


def _either(name: str, *kinds: Any) -> PolymorphicProxySerializer:
    return PolymorphicProxySerializer(name, kinds, resource_type_field_name=None, many=False)


class _View(View):
    def listed(self, found: QuerySet, describe: Callable[[list[Any]], list[requests.Row]]) -> Response:
        page, cursor = self.newest(found)
        return self.page(describe(page), cursor)

    def shown(self, request_id: int, status: int = 200) -> Response:
        access = self.access()
        return Response(requests.rows(access, [requests.one(access, request_id)])[0], status)


class Requests(_View):
    @extend_schema(operation_id="list_dcrs", parameters=_filters(FILTERS), responses=page_of(shapes.Dcr))
    def get(self, request: Request) -> Response:
        """Data change requests, newest first."""
        access = self.access()
        found = requests.visible(access, self.query(FILTERS))
        return self.listed(found, lambda page: requests.rows(access, page))

    @extend_schema(operation_id="raise_dcr", request=shapes.NewDcr, responses={201: shapes.Dcr})
    def post(self, request: Request) -> Response:
        """Ask for a change to a profile, or for a new one."""
        return self.shown(raising.raise_request(self.actor, Asked(**self.body(shapes.NewDcr))).pk, 201)


class OneRequest(_View):
    @extend_schema(operation_id="get_dcr", responses=shapes.Dcr)
    def get(self, request: Request, id: int) -> Response:
        """One request. Stewards decide or withdraw it by the transitions of its item."""
        return self.shown(id)


class Resubmission(_View):
    @extend_schema(operation_id="resubmit_dcr", request=shapes.DcrCorrection, responses={201: shapes.Dcr})
    def post(self, request: Request, id: int) -> Response:
        """Correct a request. The answer is the new one, which is held until an open one has been withdrawn."""
        return self.shown(raising.resubmit(self.actor, id, **self.body(shapes.DcrCorrection)).pk, 201)


class Registration(_View):
    @extend_schema(operation_id="register_dcr", request=shapes.DcrRegistration, responses={201: shapes.Dcr})
    def post(self, request: Request) -> Response:
        """Take on a change request that is already in the hub."""
        body = self.body(shapes.DcrRegistration)
        return self.shown(raising.register(self.actor, body.pop("change_request"), **body).pk, 201)


class Upload(_View):
    @extend_schema(
        operation_id="upload_dcrs",
        request={"multipart/form-data": _SHEET},
        responses={200: shapes.DcrUpload, 201: shapes.DcrUpload},
    )
    def post(self, request: Request) -> Response:
        """Raise all of a spreadsheet's requests, or none. A dry run only checks them."""
        file = uploaded(request._request, request_sheet.MAX_BYTES)
        options = request._request.GET.dict() | request._request.POST.dict()
        if options not in ({}, {"dry_run": "true"}, {"dry_run": "false"}):
            raise Invalid("Beside the file there is only dry_run, which is true or false.")
        dry_run = options.get("dry_run") == "true"
        made, skipped = raising.upload_requests(self.actor, file.read(), dry_run=dry_run)
        body = {"results": requests.asked_rows(self.access(), made), "skipped": skipped}
        return Response(body, 200 if dry_run else 201)


class Events(_View):
    # Each method makes an Access, which checks the token, so authentication spends no query on it.
    checks_token_itself = True

    @extend_schema(
        operation_id="list_dcr_events", parameters=_filters(EVENT_FILTERS), responses=page_of(shapes.DcrEvent)
    )
    def get(self, request: Request) -> Response:
        """The vendor's answers, newest first, and what came of each."""
        found = requests.visible_events(self.access(), self.query(EVENT_FILTERS))
        return self.listed(found, lambda page: [requests.event_row(each) for each in page])

    @extend_schema(
        operation_id="post_dcr_events",
        request=_either("NewDcrEvents", shapes.NewDcrEvent, shapes.NewDcrEvent(many=True)),
        responses={202: _either("DcrReceiptOrReceipts", shapes.DcrReceipt, shapes.DcrReceipts)},
    )
    def post(self, request: Request) -> Response:
        """Post one event, or a list of up to 10,000. The answer comes once they are stored."""
        body = request.body.removeprefix(BOM_UTF8)
        if jsonlist.is_list(body):
            results = events.post_events(self.actor, jsonlist.split(body, events.MAX_EVENTS, "events"))
            return Response({"results": [_receipt(each) for each in results]}, 202)
        (result,) = events.post_events(self.actor, [body])
        if isinstance(result, Refusal):
            raise result
        return Response(_receipt(result), 202)


def _receipt(result: events.Stored | Refusal) -> dict[str, Any]:
    if isinstance(result, Refusal):
        return {"outcome": "rejected", "code": result.code, "detail": result.detail}
    return {"outcome": "repeated" if result.repeated else "stored", "id": result.id}


routes = [
    path("dcrs/", Requests.as_view(), name="dcrs"),
    path("dcrs/upload/", Upload.as_view(), name="dcr-upload"),
    path("dcrs/register/", Registration.as_view(), name="dcr-register"),
    path("dcrs/<int:id>/", OneRequest.as_view(), name="dcr"),
    path("dcrs/<int:id>/resubmit/", Resubmission.as_view(), name="dcr-resubmit"),
    path("dcr-events/", Events.as_view(), name="dcr-events"),
]
