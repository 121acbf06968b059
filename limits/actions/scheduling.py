"""Stopping a limit's automatic evaluation, and starting it again."""

from django.db import transaction

from limits.actions.versions import Revision, store
from limits.models import CubeRight, Limit, LimitVersion
from limits.queries import limits
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.public.items import Access, catalog


@transaction.atomic
def set_scheduled(actor: Actor, limit_id: int, *, scheduled: bool) -> Limit:
    """Asking for what is so already changes nothing."""
    access = Access(actor, catalog.hold())
    limit = limits.one(access, limit_id, lock=True)
    access.require(CubeRight.APPROVE, limit.cube_id, f"stop or start the monitoring of limits on {limit.cube}")
    if limit.retired:
        raise Conflict(f"{limit.name} is retired, and is not evaluated at all.", code="limit_retired")
    if limit.unscheduled == scheduled:
        limit.unscheduled = not scheduled
        cause = LimitVersion.Cause.SCHEDULE if scheduled else LimitVersion.Cause.UNSCHEDULE
        store(actor, [Revision(limit, limit.terms, cause)])
    return limit
