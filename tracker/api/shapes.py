"""The bodies that requests carry."""

from rest_framework.serializers import CharField, ChoiceField, DictField, IntegerField

from tracker.api.base import Body
from tracker.models import Severity


def _text(help_text: str = "", *, required: bool = False) -> CharField:
    return CharField(required=required, allow_blank=True, trim_whitespace=False, help_text=help_text)


class _Versioned(Body):
    version = IntegerField(required=False, help_text="The version that you decided on. Any other is a 409.")


class NewItem(Body):
    tracker = CharField()
    summary = _text(required=True)
    sym = _text()
    severity = ChoiceField(Severity.labels, required=False)
    payload = DictField(required=False)


class Edit(_Versioned):
    payload = DictField(help_text="The top-level fields to set. A null removes its field.")


class Move(_Versioned):
    transition = CharField(help_text="A transition's name, or Reopen.")
    comment = _text()
    resolution = _text("Required where the final queue lists resolutions.")


class NewComment(Body):
    text = _text(required=True)


class Assignment(_Versioned):
    user = CharField(required=False)
    group = CharField(required=False, help_text="With neither a user nor a group, the item becomes unassigned.")
