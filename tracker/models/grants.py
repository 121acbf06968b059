"""django-guardian's object permissions, with direct foreign keys. Grants go to groups only."""

from typing import ClassVar

from django.contrib.auth.models import Group
from django.db import models
from guardian.models import GroupObjectPermissionBase

from tracker.models.workflow import Queue, Tracker, Transition


class AudienceGrant(GroupObjectPermissionBase):
    """Each kind of audience has one subclass, whose `content_object` points at it. Name that relation `grants`."""

    implies: ClassVar[dict[str, str]] = {}
    """By the codename of one of the kind's own permissions, the Grant on items that comes with it."""

    class Meta(GroupObjectPermissionBase.Meta):
        abstract = True


class TrackerGrant(AudienceGrant):
    content_object = models.ForeignKey(Tracker, models.CASCADE, related_name="grants")


class Restriction(GroupObjectPermissionBase):
    """Without any, a queue or transition is open to all who work the item."""

    # Deleting the last group must not open what it guarded.
    group = models.ForeignKey(Group, models.PROTECT)

    class Meta(GroupObjectPermissionBase.Meta):
        abstract = True


class QueueGrant(Restriction):
    content_object = models.ForeignKey(Queue, models.CASCADE, related_name="grants")


class TransitionGrant(Restriction):
    content_object = models.ForeignKey(Transition, models.CASCADE, related_name="grants")
