"""The feed that other programs follow."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from tracker.actions.upkeep import number_changes
from tracker.api import answers
from tracker.api.base import View
from tracker.api.schema import PAGING
from tracker.common.errors import Conflict
from tracker.models import Severity
from tracker.queries import feed
from tracker.queries.filters import ItemFilter

_PARAMETERS = [
    OpenApiParameter("tracker", str),
    OpenApiParameter("cursor", str, description="From an earlier answer, or now. Without one, the beginning."),
    *(each for each in PAGING if each.name != "cursor"),
]


class ItemOutline(serializers.Serializer):
    tracker = serializers.CharField()
    queue = serializers.CharField()
    state = serializers.CharField(help_text="open or closed.")
    sym = serializers.CharField()
    alertkey = serializers.CharField()
    severity = serializers.ChoiceField(Severity.labels)
    summary = serializers.CharField()
    payload = serializers.DictField()
    revision = serializers.IntegerField(help_text="The seq of its last entry.")


class Change(serializers.Serializer):
    cursor = serializers.CharField(help_text="Resumes just after this change.")
    item = serializers.IntegerField()
    entry = answers.Entry()
    current = ItemOutline(help_text="The item as it is now, which may be after later changes.")


class ChangePage(serializers.Serializer):
    results = Change(many=True)
    next = serializers.URLField(allow_null=True, help_text="Null once you have caught up.")
    cursor = serializers.CharField(help_text="Resumes after this page, even an empty one.")


class Changes(View):
    @extend_schema(operation_id="list_changes", parameters=_PARAMETERS, responses=ChangePage)
    def get(self, request: Request) -> Response:
        """Every history entry that you may see, oldest first, each once."""
        tracker = ItemFilter.parse(self.query(["tracker"])).tracker
        given = request.query_params.get("cursor", str(feed.Cursor()))
        size = self.page_size()
        if feed.has_unnumbered():
            number_changes()
        end = feed.end()
        cursor = end if given == "now" else feed.Cursor.parse(given)
        if cursor > end:
            raise Conflict("This cursor is past the end of the feed. Was the database restored?", code="cursor_ahead")
        rows, cursor = feed.follow(self.access(), tracker, cursor, end, size)
        link = replace_query_param(request.build_absolute_uri(), "cursor", str(cursor)) if cursor < end else None
        return Response({"results": rows, "next": link, "cursor": str(cursor)})


routes = [path("changes/", Changes.as_view(), name="changes")]
