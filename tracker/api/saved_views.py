"""Saved views: the caller's own, and those shared with their groups."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DictField, IntegerField, Serializer

from tracker.actions.saved_views import change_view, delete_view, save_view
from tracker.api import answers
from tracker.api.base import Body, View
from tracker.api.schema import PAGING
from tracker.catalog import current
from tracker.models.views import SavedView
from tracker.queries import saved_views
from tracker.queries.views import ItemView

_QUERY = "As in the desk's address, such as tracker=LateTrade&sort=-severity&group=sym."


class SavedViewAnswer(Serializer):
    id = IntegerField()
    name = CharField()
    owner = CharField()
    shared_with = CharField(allow_null=True, help_text="A group.")
    query = CharField(help_text=_QUERY)
    filter = DictField(child=CharField(), help_text="The parameters with which GET items/ lists the same items.")


class ViewChange(Body):
    name = CharField(required=False)
    query = CharField(required=False, allow_blank=True, help_text=_QUERY)
    shared_with = CharField(required=False, allow_blank=True, allow_null=True, help_text="One of your groups.")

    def to_internal_value(self, data: Any) -> Any:
        """A null ends the sharing, since that is how a private view reads."""
        if isinstance(data, dict) and data.get("shared_with", "") is None:
            data = data | {"shared_with": ""}
        return super().to_internal_value(data)


class NewView(ViewChange):
    name = CharField()
    query = CharField(allow_blank=True, help_text=_QUERY)


def _rows(*views: SavedView) -> list[dict[str, Any]]:
    catalog = current()
    return [
        {
            "id": view.pk,
            "name": view.name,
            "owner": catalog.people[view.owner_id].name,
            "shared_with": catalog.groups.get(view.shared_with_id or 0),
            "query": view.query,
            "filter": ItemView.read(view.query).in_rest,
        }
        for view in views
    ]


class Views(View):
    @extend_schema(operation_id="list_views", parameters=PAGING, responses=answers.page_of(SavedViewAnswer))
    def get(self, request: Request) -> Response:
        """Your views, and those shared with your groups."""
        self.query()
        found, cursor = self.newest(saved_views.within_reach(self.access()))
        return self.page(_rows(*found), cursor)

    @extend_schema(operation_id="save_view", request=NewView, responses={201: SavedViewAnswer})
    def post(self, request: Request) -> Response:
        return Response(_rows(save_view(self.actor, **self.body(NewView)))[0], 201)


class OneView(View):
    @extend_schema(operation_id="read_view", responses=SavedViewAnswer)
    def get(self, request: Request, id: int) -> Response:
        return Response(_rows(saved_views.one(self.access(), id))[0])

    @extend_schema(operation_id="change_view", request=ViewChange, responses=SavedViewAnswer)
    def patch(self, request: Request, id: int) -> Response:
        """Rename, update or share a view of your own."""
        return Response(_rows(change_view(self.actor, id, **self.body(ViewChange)))[0])

    @extend_schema(operation_id="delete_view", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        delete_view(self.actor, id)
        return Response(status=204)


routes = [path("views/", Views.as_view(), name="views"), path("views/<int:id>/", OneView.as_view(), name="view")]
