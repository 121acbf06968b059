"""The caller's inbox, and the items that they watch."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, DateTimeField, IntegerField, ListField, Serializer

from tracker.actions.notifications import inbox, mail
from tracker.actions.watching import watch
from tracker.api import answers
from tracker.api.base import MAX_PAGE_SIZE, Body, View
from tracker.api.schema import PAGING
from tracker.common.errors import Invalid
from tracker.models.notifications import Reason
from tracker.queries import notifications
from tracker.queries.lists import MAX_ID

_READ = {None: None, "true": True, "false": False}


class Notice(Serializer):
    id = IntegerField()
    reason = CharField(help_text=f"One of {', '.join(Reason.values)}.")
    at = DateTimeField()
    read = BooleanField()
    text = CharField()
    tracker = CharField()
    item = IntegerField(allow_null=True, help_text="Null in a digest, as are sym, summary and comment.")
    sym = CharField(allow_null=True)
    summary = CharField(allow_null=True, help_text="Its start.")
    comment = CharField(allow_null=True, help_text="Its start.")
    count = IntegerField(help_text="More than 1 in a digest.")
    items = ListField(child=IntegerField(), help_text=f"The latest {inbox.ITEMS_IN_DIGEST} that it tells of.")


class InboxState(Serializer):
    unread = IntegerField()
    email = BooleanField(help_text="Whether you want mail.")


class Watching(Serializer):
    watching = BooleanField()


class Reading(Body):
    ids = ListField(child=IntegerField(min_value=0, max_value=MAX_ID), max_length=MAX_PAGE_SIZE, required=False)
    through = IntegerField(min_value=0, max_value=MAX_ID, required=False, help_text="Leave later ids unread.")


class MailChoice(Body):
    email = BooleanField()


class Inbox(View):
    @extend_schema(
        operation_id="list_notices",
        parameters=[OpenApiParameter("read", bool), *PAGING],
        responses=answers.page_of(Notice),
    )
    def get(self, request: Request) -> Response:
        """What you have been told, newest first."""
        read = self.query(["read"]).get("read") or None
        if read not in _READ:
            raise Invalid("read is true or false.", code="invalid_filter")
        size, before = self.paging()
        rows = notifications.page(self.access(), size + 1, before, read=_READ[read])
        return self.page(rows[:size], rows[size - 1]["id"] if len(rows) > size else None)


class _Stating(View):
    def state(self) -> Response:
        access = self.access()
        return Response({"unread": notifications.unread_count(access), "email": notifications.wants_mail(access)})


class Read(_Stating):
    @extend_schema(operation_id="mark_read", request=Reading, responses=InboxState)
    def post(self, request: Request) -> Response:
        """Mark notices as read. An empty object marks them all."""
        inbox.mark_read(self.actor, **self.body(Reading))
        return self.state()


class State(_Stating):
    @extend_schema(operation_id="read_inbox_state", responses=InboxState)
    def get(self, request: Request) -> Response:
        return self.state()

    @extend_schema(operation_id="choose_mail", request=MailChoice, responses=InboxState)
    def patch(self, request: Request) -> Response:
        """Turn your mail on or off."""
        mail.set_wanted(self.actor, self.body(MailChoice)["email"])
        return self.state()


class Watch(View):
    @extend_schema(operation_id="read_watch", responses=Watching)
    def get(self, request: Request, id: int) -> Response:
        access = self.access()
        return Response({"watching": notifications.is_watching(access, access.item(id))})

    @extend_schema(operation_id="watch", request=None, responses=Watching)
    def put(self, request: Request, id: int) -> Response:
        """Hear of what happens to the item from now on."""
        watch(self.actor, id, on=True)
        return Response({"watching": True})

    @extend_schema(operation_id="unwatch", responses={200: Watching})
    def delete(self, request: Request, id: int) -> Response:
        watch(self.actor, id, on=False)
        return Response({"watching": False})


routes = [
    path("inbox/", Inbox.as_view(), name="inbox"),
    path("inbox/read/", Read.as_view(), name="inbox-read"),
    path("inbox/state/", State.as_view(), name="inbox-state"),
    path("items/<int:id>/watch/", Watch.as_view(), name="watch"),
]
