"""Suppressed alerts. Whoever sees a tracker sees them."""

from collections.abc import Collection
from itertools import accumulate, takewhile
from typing import Any, TypeVar

from django.db.models import Count, Func, IntegerField, QuerySet

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Alert
from tracker.models.rules import Release, SuppressedAlert

Kept = TypeVar("Kept", Alert, SuppressedAlert)

_MOST_BYTES = 20 * 2**20


def alerts(access: Access, state: str = "") -> QuerySet[SuppressedAlert]:
    if state not in ("", "held", "released"):
        raise Invalid("The filter state is held or released.", code="invalid_filter")
    visible = SuppressedAlert.objects.filter(tracker__in=access.audiences).select_related("rule", "release")
    return visible.filter(release__isnull=state == "held") if state else visible


def unsafe_held_by(rule_id: int) -> QuerySet[SuppressedAlert]:
    return SuppressedAlert.objects.filter(rule=rule_id, release=None).select_related("rule")


def leading(ordered: QuerySet[Kept], most: int) -> list[Kept]:
    """The first `most` of these alerts, or fewer where they are too large to hold together."""
    size = Func("body", function="octet_length", output_field=IntegerField())
    sizes = dict(ordered.values_list("pk", size)[:most])
    fitting = takewhile(lambda before: before < _MOST_BYTES, accumulate(sizes.values(), initial=0))
    return list(ordered.filter(pk__in=[pk for pk, _ in zip(sizes, fitting, strict=False)]))


def counts(rule_ids: Collection[int]) -> dict[int, dict[str, int]]:
    """How many alerts each of these visible rules has suppressed, and how many of them it still holds."""
    kept, released = (
        dict(rows.filter(rule__in=rule_ids).values_list("rule").annotate(number=Count("*")))
        for rows in (SuppressedAlert.objects.all(), Release.objects.all())
    )
    return {pk: {"suppressed": kept.get(pk, 0), "held": kept.get(pk, 0) - released.get(pk, 0)} for pk in rule_ids}


def alert_row(alert: SuppressedAlert, catalog: Catalog) -> dict[str, Any]:
    release: Release | None = getattr(alert, "release", None)
    return {
        "id": alert.pk,
        "tracker": catalog.trackers[alert.tracker_id].name,
        "rule": alert.rule_id,
        "rule_name": alert.rule.name,
        "sender": alert.sender,
        "received_at": alert.received_at,
        "alert": exactjson.loads(alert.body),
        "released_at": release and release.at,
        "released_by": release and release.actor,
        "outcome": release and release.outcome,
        "item": release and release.item_id,
    }
