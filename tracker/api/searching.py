"""What the desk shows beside its list: a filter's groups, and the hints on a search."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, IntegerField, ListField, Serializer

from tracker.api.base import View
from tracker.api.schema import ITEM_FILTERS
from tracker.common.errors import Invalid
from tracker.queries import groups, lists
from tracker.queries.filters import ItemFilter
from tracker.queries.sorting import GROUPS
from tracker.queries.views import ItemView


class ItemGroup(Serializer):
    key = CharField(help_text="A sym, or a queue's id.")
    label = CharField()  # type: ignore[assignment]
    count = IntegerField()
    severity = CharField(help_text="Its worst.")


class ItemGroups(Serializer):
    results = ItemGroup(many=True)
    complete = BooleanField(help_text="False if there may be more groups than these.")


class SearchHints(Serializer):
    hints = ListField(child=CharField())


class Groups(View):
    @extend_schema(
        operation_id="list_groups",
        parameters=[OpenApiParameter("group", str, required=True, enum=GROUPS), *ITEM_FILTERS],
        responses=ItemGroups,
    )
    def get(self, request: Request) -> Response:
        """How many matching items each sym or queue has."""
        access, given = self.access(), self.query([*ItemFilter.names(), "group"])
        # As everywhere in REST, closed and snoozed items count unless a filter leaves them out.
        view = ItemView.parse({"state": "", "snoozed": "", **given})
        if not view.group:
            raise Invalid(f"group is one of {', '.join(GROUPS)}.", code="invalid_group")
        ids = lists.page_ids(access, view.wanted, groups.MOST_GROUPED + 1)
        is_whole = len(ids) <= groups.MOST_GROUPED
        members = groups.members(access, view, ids[: groups.MOST_GROUPED])
        found, count = groups.gather(access, view, members, None if is_whole else lists.Counts())
        return Response({"results": [each.described for each in found], "complete": is_whole and count == len(found)})


class Hints(View):
    @extend_schema(operation_id="check_search", parameters=[OpenApiParameter("q", str)], responses=SearchHints)
    def get(self, request: Request) -> Response:
        """Where a search may not mean what its writer thinks."""
        return Response({"hints": ItemFilter.parse(self.query(["q"])).hints})


routes = [
    path("items/groups/", Groups.as_view(), name="item-groups"),
    path("items/hints/", Hints.as_view(), name="search-hints"),
]
