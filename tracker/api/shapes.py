"""The bodies that requests carry."""

from rest_framework.serializers import BooleanField, CharField, ChoiceField, DictField, IntegerField, ListField

from tracker.api.base import Body
from tracker.models import Severity
from tracker.queries.lists import MAX_ID


def _text(help_text: str = "", *, required: bool = False) -> CharField:
    return CharField(required=required, allow_blank=True, trim_whitespace=False, help_text=help_text)


def _id() -> IntegerField:
    return IntegerField(min_value=1, max_value=MAX_ID)


class _Versioned(Body):
    version = IntegerField(required=False, help_text="The version that you decided on. Any other is a 409.")


class NewLink(Body):
    type = CharField(help_text="As it reads from the new item.")
    item = _id()


class NewItem(Body):
    tracker = CharField()
    summary = _text(required=True)
    sym = _text()
    severity = ChoiceField(Severity.labels, required=False)
    payload = DictField(required=False)
    links = ListField(child=NewLink(), required=False)


class Edit(_Versioned):
    payload = DictField(help_text="The top-level fields to set. A null removes its field.")


class Move(_Versioned):
    transition = CharField(help_text="A transition's name, or Reopen.")
    comment = _text()
    resolution = _text("Required where the final queue lists resolutions.")
    form = DictField(required=False, help_text="The answers to the transition's form, where it has one.")


class NewComment(Body):
    text = _text(required=True)


class Assignment(_Versioned):
    user = CharField(required=False)
    group = CharField(required=False, help_text="With neither a user nor a group, the item becomes unassigned.")


class Lock(Body):
    override = BooleanField(required=False, help_text="Take over another user's lock. It needs override_lock.")


class NewLinks(Body):
    type = CharField(help_text="Either text of a link type, as it reads from this item.")
    items = ListField(child=_id())


class Progress(Body):
    queue = CharField(help_text="A queue's name in each linked item's own tracker.")
    resolution = _text("For final queues that list resolutions.")
    items = ListField(child=_id(), required=False, help_text="Only these of the linked items.")
