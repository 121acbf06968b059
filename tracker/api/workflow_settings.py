"""The settings that programs read and set: minimum comment lengths, reopen modes, false alarms and link types."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.db.models import Model
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, ChoiceField, IntegerField

from tracker import models
from tracker.access import Access
from tracker.actions.configuration import rules
from tracker.api import answers
from tracker.api.base import MAX_PAGE_SIZE, Body, View
from tracker.api.schema import PAGING
from tracker.models import Queue, Tracker, Transition

Row = TypeVar("Row", bound=Model)

_BY_TRACKER = [OpenApiParameter("tracker", str), *PAGING]


def _name(**options: Any) -> CharField:
    return CharField(max_length=100, **options)


class CommentLength(Body):
    tracker = _name()
    transition = _name()
    from_queue = _name(required=False, allow_null=True, help_text="Without it, every transition of that name is set.")
    min_comment = IntegerField(min_value=0)


class ReopenMode(Body):
    tracker = _name()
    queue = _name(help_text="A final queue.")
    mode = ChoiceField(Queue.Reopen.values)
    named = _name(required=False, allow_null=True, help_text="The queue to reopen to, where the mode is named.")


class FalseAlarm(Body):
    tracker = _name()
    queue = _name()
    resolution = _name()
    false_alarm = serializers.BooleanField()


class LinkType(serializers.Serializer):
    name = CharField()
    complement = CharField(help_text="The same link, read from its other end.")


class _Table(View):
    def trackers(self, access: Access) -> list[Tracker]:
        wanted = self.query(["tracker"]).get("tracker")
        return [tracker for tracker in access.trackers if not wanted or tracker.name == wanted]

    def listing(self, rows: Iterable[Row], shown: Callable[[Row], dict[str, Any]]) -> Response:
        size, before = self.paging()
        found = sorted((row for row in rows if before is None or row.pk < before), key=lambda row: -row.pk)
        return self.page([shown(row) for row in found[:size]], found[size - 1].pk if len(found) > size else None)

    def given(self, shape: type[Body]) -> list[dict[str, Any]]:
        self.access().require_administrator()
        parsed: Any = serializers.ListSerializer(child=shape(), data=self.request.data, max_length=MAX_PAGE_SIZE)
        parsed.is_valid(raise_exception=True)
        return list(parsed.validated_data)


class CommentLengths(_Table):
    @extend_schema(
        operation_id="list_comment_lengths", parameters=_BY_TRACKER, responses=answers.page_of(CommentLength)
    )
    def get(self, request: Request) -> Response:
        """The fewest characters that each transition's comment must have."""
        access = self.access()
        rows = (each for tracker in self.trackers(access) for each in access.catalog.transitions_of[tracker.pk])
        return self.listing(rows, _comment_length)

    @extend_schema(
        operation_id="set_comment_lengths", request=CommentLength(many=True), responses=answers.page_of(CommentLength)
    )
    def post(self, request: Request) -> Response:
        """Set those listed, all or nothing, and leave the rest. For administrators."""
        lengths = [rules.CommentLength(**row) for row in self.given(CommentLength)]
        return self.page([_comment_length(each) for each in rules.set_comment_lengths(self.actor, lengths)])


class ReopenModes(_Table):
    @extend_schema(operation_id="list_reopen_modes", parameters=_BY_TRACKER, responses=answers.page_of(ReopenMode))
    def get(self, request: Request) -> Response:
        """Where the items of each final queue reopen."""
        access = self.access()
        queues = (each for tracker in self.trackers(access) for each in access.catalog.queues_of[tracker.pk])
        return self.listing((queue for queue in queues if queue.is_final), _reopen_mode)

    @extend_schema(
        operation_id="set_reopen_modes", request=ReopenMode(many=True), responses=answers.page_of(ReopenMode)
    )
    def post(self, request: Request) -> Response:
        """Set those listed, all or nothing, and leave the rest. For administrators."""
        modes = [rules.ReopenMode(**row) for row in self.given(ReopenMode)]
        return self.page([_reopen_mode(each) for each in rules.set_reopen_modes(self.actor, modes)])


class FalseAlarms(_Table):
    @extend_schema(operation_id="list_false_alarms", parameters=_BY_TRACKER, responses=answers.page_of(FalseAlarm))
    def get(self, request: Request) -> Response:
        """Each resolution, and whether reports count its items as false alarms."""
        access = self.access()
        queues = (each for tracker in self.trackers(access) for each in access.catalog.queues_of[tracker.pk])
        return self.listing(
            (each for queue in queues for each in access.catalog.resolutions_of[queue.pk]), _false_alarm
        )

    @extend_schema(
        operation_id="set_false_alarms", request=FalseAlarm(many=True), responses=answers.page_of(FalseAlarm)
    )
    def post(self, request: Request) -> Response:
        """Set those listed, all or nothing, and leave the rest. For administrators."""
        marks = [rules.FalseAlarm(**row) for row in self.given(FalseAlarm)]
        return self.page([_false_alarm(each) for each in rules.set_false_alarms(self.actor, marks)])


class LinkTypes(_Table):
    @extend_schema(operation_id="list_link_types", parameters=PAGING, responses=answers.page_of(LinkType))
    def get(self, request: Request) -> Response:
        """Either text of a pair may be a link's type."""
        self.query()
        return self.listing(self.access().catalog.link_types.values(), _link_type)


def _comment_length(transition: Transition) -> dict[str, Any]:
    return {
        "tracker": transition.tracker.name,
        "transition": transition.name,
        "from_queue": transition.from_queue and transition.from_queue.name,
        "min_comment": transition.min_comment,
    }


def _reopen_mode(queue: Queue) -> dict[str, Any]:
    named = queue.reopen_queue and queue.reopen_queue.name
    return {"tracker": queue.tracker.name, "queue": queue.name, "mode": queue.reopen, "named": named}


def _false_alarm(each: models.Resolution) -> dict[str, Any]:
    queue = each.queue
    return {
        "tracker": queue.tracker.name,
        "queue": queue.name,
        "resolution": each.name,
        "false_alarm": each.false_alarm,
    }


def _link_type(pair: models.LinkType) -> dict[str, Any]:
    return {"name": pair.name, "complement": pair.complement}


routes = [
    path("comment-lengths/", CommentLengths.as_view(), name="comment-lengths"),
    path("reopen-modes/", ReopenModes.as_view(), name="reopen-modes"),
    path("false-alarms/", FalseAlarms.as_view(), name="false-alarms"),
    path("link-types/", LinkTypes.as_view(), name="link-types"),
]
