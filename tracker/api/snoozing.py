"""Snoozing and tagging an item."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, DateTimeField, ListField

from tracker.actions.snoozing import snooze, wake
from tracker.actions.tagging import MOST_TAGS, tag
from tracker.api import answers
from tracker.api.base import Body, View
from tracker.api.items import changed


class NewSnooze(Body):
    until = DateTimeField(required=False)
    until_alert = BooleanField(required=False, help_text="Wake at the next alert. With until, whichever is first.")


class TagChange(Body):
    add = ListField(child=CharField(), required=False, max_length=MOST_TAGS)
    remove = ListField(child=CharField(), required=False, max_length=MOST_TAGS)


class Snooze(View):
    @extend_schema(operation_id="snooze", request=NewSnooze, responses=answers.Item)
    def post(self, request: Request, id: int) -> Response:
        """Keep the item off the desk until a time or its next alert."""
        return changed(snooze(self.actor, id, **self.body(NewSnooze)))

    @extend_schema(operation_id="wake", responses={200: answers.Item})
    def delete(self, request: Request, id: int) -> Response:
        """End the item's snooze, if it has one."""
        return changed(wake(self.actor, id))


class Tags(View):
    @extend_schema(operation_id="tag", request=TagChange, responses=answers.Item)
    def post(self, request: Request, id: int) -> Response:
        """Add and remove tags."""
        return changed(tag(self.actor, id, **self.body(TagChange)))


routes = [
    path("items/<int:id>/snooze/", Snooze.as_view(), name="snooze"),
    path("items/<int:id>/tags/", Tags.as_view(), name="tags"),
]
