"""What every system starts with: the tracker that the product itself raises items on, and some link types."""

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.common.actor import Actor
from tracker.models import LinkType, Queue, Tracker, Transition
from tracker.models.link_types import BUNDLED
from tracker.models.workflow import REOPEN

SYSTEM = "system"


@transaction.atomic
def ensure_link_types(actor: Actor) -> None:
    catalog.lock_for_change()
    Access(actor).require_administrator()
    stored = set(LinkType.objects.values_list("name", flat=True))
    LinkType.objects.bulk_create(
        LinkType(name=name, complement=BUNDLED[name]) for name in BUNDLED if name not in stored
    )


@transaction.atomic
def ensure_system_tracker(actor: Actor) -> None:
    """Only administrators see it, until they grant it to a group."""
    catalog.lock_for_change()
    Access(actor).require_administrator()
    if Tracker.objects.filter(builtin=SYSTEM).exists():
        return
    by = {"created_by": actor.name, "modified_by": actor.name}
    tracker = Tracker.objects.create(
        builtin=SYSTEM,
        name="System",
        description="Faults that need an administrator, such as a feed whose alerts are being rejected.",
        reissues=True,
        use_reissue_data=True,
        **by,
    )
    opened = Queue.objects.create(tracker=tracker, name="Open", role="open", state=Queue.State.INITIAL, **by)
    closed = Queue.objects.create(
        tracker=tracker, name="Closed", role="closed", state=Queue.State.FINAL, position=1, **by
    )
    Transition.objects.create(tracker=tracker, name="Close", from_queue=opened, to_queue=closed, **by)
    Transition.objects.create(tracker=tracker, name=REOPEN, position=1, **by)
