from collections import Counter
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DictField,
    IntegerField,
    ListField,
    Serializer,
)

from tracker import forms, models
from tracker.access import Access
from tracker.api import answers
from tracker.api.base import View
from tracker.queries.lists import Counts


class TrackerQueue(Serializer):
    name = CharField()
    display_name = CharField()
    state = ChoiceField(models.Queue.State.values)
    count = IntegerField()
    false_alarms = ListField(child=CharField(), help_text="Those of its resolutions that mark a false alarm.")


class TrackerTransition(Serializer):
    name = CharField()
    display_name = CharField()
    from_queue = CharField(allow_null=True, help_text="Reopen has neither queue.")
    to_queue = CharField(allow_null=True)
    resolutions = ListField(child=CharField())
    min_comment = IntegerField()
    four_eyes = BooleanField()
    popup = BooleanField(help_text="Whether to ask the user before making it.")
    form = DictField(allow_null=True, help_text="The JSON Schema that the transition's form must satisfy.")


class Tracker(Serializer):
    name = CharField()
    display_name = CharField()
    description = CharField()
    active = BooleanField()
    locking = BooleanField()
    case = BooleanField()
    may_create = BooleanField(help_text="Whether you may create its items by hand.")
    allowed_queues = ListField(
        child=CharField(),
        allow_null=True,
        help_text="A new item links only to items in these, each as tracker/queue. Null allows any.",
    )
    attachment_types = ListField(child=CharField())
    max_attachment_mb = IntegerField()
    queues = TrackerQueue(many=True)
    transitions = TrackerTransition(many=True)


class Trackers(View):
    @extend_schema(operation_id="list_trackers", responses=answers.page_of(Tracker))
    def get(self, request: Request) -> Response:
        """The trackers that you may see, with their workflows and the number of items in each queue."""
        self.query()
        access = self.access()
        counts = Counts().by_queue(access)
        return self.page([_tracker(tracker, access, counts) for tracker in access.trackers])


def _tracker(tracker: models.Tracker, access: Access, counts: Counter[int]) -> dict[str, Any]:
    return {
        "name": tracker.name,
        "display_name": tracker.label,
        "description": tracker.description,
        "active": tracker.active,
        "locking": tracker.locking,
        "case": tracker.case,
        "may_create": access.may_create(tracker),
        "allowed_queues": _allowed_queues(tracker, access),
        "attachment_types": tracker.attachment_types.split(),
        "max_attachment_mb": tracker.max_attachment_mb,
        "queues": [_queue(queue, counts[queue.pk], access) for queue in access.catalog.queues_of[tracker.pk]],
        "transitions": [_transition(each, access) for each in access.catalog.transitions_of[tracker.pk]],
    }


def _queue(queue: models.Queue, count: int, access: Access) -> dict[str, Any]:
    return {
        "name": queue.name,
        "display_name": queue.label,
        "state": queue.state,
        "count": count,
        "false_alarms": [each.name for each in access.catalog.resolutions_of[queue.pk] if each.false_alarm],
    }


def _allowed_queues(tracker: models.Tracker, access: Access) -> list[str] | None:
    """Less those of trackers that the caller may not see."""
    if (allowed := access.catalog.allowed_queues.get(tracker.pk)) is None:
        return None
    return sorted({queue.full_name for _, queue in access.places if queue.pk in allowed})


def _transition(transition: models.Transition, access: Access) -> dict[str, Any]:
    source, target = transition.from_queue, transition.to_queue
    return {
        "name": transition.name,
        "display_name": transition.label,
        "from_queue": source and source.name,
        "to_queue": target and target.name,
        "resolutions": [each.name for each in access.catalog.resolutions_of[target.pk]] if target else [],
        "min_comment": transition.min_comment,
        "four_eyes": transition.four_eyes,
        "popup": transition.popup,
        "form": forms.schema_in(transition.form),
    }
