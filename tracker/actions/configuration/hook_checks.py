"""The names in hooks' options. They are checked at the end of a change, which may be what makes them."""

from functools import cache, partial
from itertools import chain

from django.contrib.auth.models import Group, User

from tracker import hooks
from tracker.actions.configuration.faults import fault_in
from tracker.actions.configuration.setting_checks import HOOK_POINTS
from tracker.common import exactjson
from tracker.hooks import Named
from tracker.models import LinkType, Queue, Resolution, Tracker, Transition


def check_hook_names(row: Tracker | Queue | Transition, field: str) -> None:
    """Only when a list is set: renaming or deleting what it names must never be refused."""
    tracker_id = row.pk if isinstance(row, Tracker) else row.tracker_id
    existing = cache(partial(_existing, tracker_id))
    for entry in exactjson.loads(getattr(row, field) or "[]"):
        hook, options = hooks.resolve(HOOK_POINTS[field], entry)
        for kind, name in hook.options.names_in(options):
            if name not in existing(kind):
                raise fault_in(row, field, f"{hook.name}: There is no {kind} {name[:100]!r}.")


def _existing(tracker_id: int, kind: Named) -> set[str]:
    if kind == Named.LINK_TYPE:
        return {*chain.from_iterable(LinkType.objects.values_list("name", "complement"))}
    names = {
        Named.USER: User.objects.values_list("username", flat=True),
        Named.GROUP: Group.objects.values_list("name", flat=True),
        Named.TRACKER: Tracker.objects.values_list("name", flat=True),
        Named.QUEUE: Queue.objects.values_list("name", flat=True),
        Named.TRANSITION: Transition.objects.filter(tracker=tracker_id).values_list("name", flat=True),
        Named.RESOLUTION: Resolution.objects.values_list("name", flat=True),
    }
    return set(names[kind])
