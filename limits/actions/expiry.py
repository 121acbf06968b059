"""What the calendar does to limits: they start and expire, and so do their increases."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.db import transaction

from limits.actions.versions import call_for_evaluation
from limits.models import Limit
from limits.queries.fitting import Namesakes
from tracker.common.schedules import today
from tracker.public.items import catalog, raise_items


def review_limits() -> None:
    day = today()
    due = Limit.objects.filter(review_on__lte=day)
    if not due.exists():
        return
    with transaction.atomic():
        catalog.hold()
        limits = list(due.select_related("cube").select_for_update(of=["self"], no_key=True, skip_locked=True))
        namesakes = Namesakes({each.cube_id for each in limits}, {each.name for each in limits})
        turns, expired = defaultdict(list), defaultdict(list)
        for limit in limits:
            terms = limit.terms
            turns[terms.next_turn(day)].append(limit.pk)
            if terms.expires_on and terms.expires_on <= day and not _succeeded(limit, namesakes, terms.expires_on, day):
                expired[limit.cube_id].append(_alert(limit))
        for turn, ids in turns.items():
            Limit.objects.filter(pk__in=ids).update(review_on=turn)
        for cube_id, alerts in sorted(expired.items()):
            raise_items("limit-faults", cube_id, alerts)
        call_for_evaluation(limits)


def _succeeded(limit: Limit, namesakes: Namesakes, *days: date) -> bool:
    """One of another polling that ran beside it is no successor, but one that takes over from it is."""
    return any(
        any(map(other.terms.covers, days)) and (other.polling == limit.polling or other.start_date >= min(days))
        for other in namesakes.of(limit.cube_id, limit.name)
    )


def _alert(limit: Limit) -> dict[str, Any]:
    return {
        "id": f"expired {limit.pk} {limit.end_date}",
        "sym": limit.name,
        "alertkey": f"expired {limit.pk}",
        "severity": "high",
        "summary": f"{limit.name} on {limit.cube} expired after {limit.end_date}, and no limit succeeds it.",
        "payload": {"fault": "expired", "limit": limit.pk, "polling": limit.polling, "end_date": str(limit.end_date)},
    }
