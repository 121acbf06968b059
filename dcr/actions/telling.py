"""Telling requesters what has come of their requests."""

from collections import defaultdict
from collections.abc import Iterable

from dcr.models import Request
from dcr.stages import Role
from tracker.public import Item, notify
from tracker.public.items import catalog

MOST_NAMED = 20

_NEWS = {
    Role.APPROVED: "has been approved",
    Role.REJECTED: "has been rejected ({reason})",
    Role.WITHDRAWN: "has been withdrawn",
    Role.CONFLICT: "has not been applied, since the profile has changed",
    Role.STUCK: "is stuck, and needs a steward",
}


def tell_requesters(arrivals: Iterable[tuple[Item, Request, Role]]) -> None:
    """Each has just reached that stage. Those of one requester with the same news make one message."""
    alike = defaultdict(list)
    for item, request, stage in arrivals:
        if stage in _NEWS:
            alike[request.requester, _NEWS[stage].format(reason=request.reason)].append(item)
    # Whoever asked in the hub may have no account here.
    known = {person.name for person in catalog.current().people.values()} if alike else set()
    for (requester, news), (item, *others) in alike.items():
        if requester in known:
            notify(item, f"Your request {news}.{_likewise(others)}", users=[requester])


def _likewise(items: list[Item]) -> str:
    named = ", ".join(f"#{item.pk}" for item in items[:MOST_NAMED])
    rest = " and others" if len(items) > MOST_NAMED else ""
    return f" The same goes for {len(items)} more: {named}{rest}." if items else ""
