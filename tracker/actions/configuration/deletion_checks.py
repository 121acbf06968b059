"""What may not be deleted."""

from django.contrib.auth.models import User
from django.db.models import PROTECT, ManyToOneRel, Model, QuerySet

from tracker.actions.configuration.faults import Misconfigured, title
from tracker.actions.configuration.row_checks import is_built_in
from tracker.models import AllowedQueue, Link, Queue, QueueGrant, Tracker, Transition, TransitionGrant
from tracker.models.ledger import Trace
from tracker.models.rules import Release, RoutingRule, SuppressedAlert


def check_deletion(row: Model) -> None:
    if is_built_in(row):
        raise Misconfigured(f"{title(row)} is built in, so it cannot be deleted.", row)
    if reason := _reason_to_keep(row):
        advice = " Make it inactive instead." if isinstance(row, Tracker | User) else ""
        raise Misconfigured(f"{title(row)} cannot be deleted: {reason}.{advice}", row)


def _reason_to_keep(row: Model) -> str | None:
    if isinstance(row, Queue) and (other := Queue.objects.filter(reopen_queue=row).first()):
        return f"{other.name!r} reopens to it"
    if isinstance(row, Queue | Tracker) and (allowed := _allowing(row).first()):
        return f"{allowed.queue.name!r} is one of the allowed queues of {allowed.tracker}"
    # Django would refuse these too, but only after loading every item that is in the way.
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.on_delete is PROTECT:
            model = relation.field.model
            for referrer in model._base_manager.filter(**{relation.field.name: row.pk}).order_by()[:1]:
                return _use_by(referrer)
    if isinstance(row, Tracker) and Trace.objects.filter(tracker_id=row.pk).exists():
        return "it has received alerts"
    return None


def _allowing(row: Queue | Tracker) -> QuerySet[AllowedQueue]:
    if isinstance(row, Queue):
        return AllowedQueue.objects.filter(queue=row)
    return AllowedQueue.objects.filter(queue__tracker=row).exclude(tracker=row)


def _use_by(referrer: Model) -> str:
    if isinstance(referrer, QueueGrant | TransitionGrant):
        return f"{title(referrer.content_object)} is restricted to it"
    if isinstance(referrer, Queue | Transition | RoutingRule):
        return f"{title(referrer)} uses it"
    if isinstance(referrer, SuppressedAlert | Release):
        return "suppressed alerts use it"
    if referrer._meta.app_label != "tracker":
        return f"{referrer._meta.verbose_name_plural} use it"
    return "links use it" if isinstance(referrer, Link) else "items or their history use it"
