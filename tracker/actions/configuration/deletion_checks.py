"""What may not be deleted."""

from django.contrib.auth.models import User
from django.db.models import PROTECT, ManyToOneRel, Model

from tracker.actions.configuration.faults import Misconfigured, title
from tracker.actions.configuration.row_checks import is_built_in
from tracker.models import Queue, QueueGrant, Tracker, TransitionGrant


def check_deletion(row: Model) -> None:
    if is_built_in(row):
        raise Misconfigured(f"{title(row)} is built in, so it cannot be deleted.", row)
    if reason := _reason_to_keep(row):
        advice = " Make it inactive instead." if isinstance(row, Tracker | User) else ""
        raise Misconfigured(f"{title(row)} cannot be deleted: {reason}.{advice}", row)


def _reason_to_keep(row: Model) -> str | None:
    if isinstance(row, Queue) and (other := Queue.objects.filter(reopen_queue=row).first()):
        return f"{other.name!r} reopens to it"
    # Django would refuse these too, but only after loading every item that is in the way.
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.on_delete is PROTECT:
            model = relation.field.model
            for referrer in model._base_manager.filter(**{relation.field.name: row.pk}).order_by()[:1]:
                if isinstance(referrer, QueueGrant | TransitionGrant):
                    return f"{title(referrer.content_object)} is restricted to it"
                return "items or their history use it"
    return None
