"""Suppressions and routing rules: who sees and sets them, and whether they still work."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from tracker.access import Access, assignable, working_groups
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.common.errors import Invalid, NotFound
from tracker.models import Grant, Severity, Tracker
from tracker.models.rules import PendingRelease, RoutingRule, Rule, Suppression
from tracker.queries import suppressed
from tracker.queries.conditions import condition_fault
from tracker.queries.rows import assignee_of

STATES = ("active", "scheduled", "ended")


def suppressing(catalog: Catalog, tracker: Tracker, moment: datetime) -> list[Suppression]:
    """Those in force, oldest first."""
    known = () if tracker.builtin else catalog.suppressions_of.get(tracker.pk, ())
    return [rule for rule in known if rule.state_at(moment) == "active"]


def may_set(access: Access, tracker_id: int) -> bool:
    return not access.read_only and access.may(Grant.RULES, tracker_id)


def may_release(access: Access, tracker_id: int) -> bool:
    """Releasing only brings alerts into sight, so it takes no more than working them."""
    return access.works(tracker_id) or may_set(access, tracker_id)


def settable(access: Access) -> list[Tracker]:
    return [tracker for tracker in access.trackers if not tracker.builtin and may_set(access, tracker.pk)]


def suppressions(access: Access, state: str = "") -> QuerySet[Suppression]:
    now = clock.now()
    running = Q(ended_at=None, ends_at__gt=now)
    states = {"active": running & Q(starts_at__lte=now), "scheduled": running & Q(starts_at__gt=now), "ended": ~running}
    if state and state not in states:
        raise Invalid(f"The filter state is one of {', '.join(STATES)}.", code="invalid_filter")
    return Suppression.objects.filter(states.get(state, Q()), tracker__in=access.audiences)


def suppression(access: Access, rule_id: int) -> Suppression:
    if rule := suppressions(access).filter(pk=rule_id).first():
        return rule
    raise NotFound(f"There is no suppression {rule_id} that you may see.")


def routing_rules(access: Access) -> QuerySet[RoutingRule]:
    return RoutingRule.objects.filter(tracker__in=access.audiences)


def routing_rule(access: Access, rule_id: int) -> RoutingRule:
    if rule := routing_rules(access).filter(pk=rule_id).first():
        return rule
    raise NotFound(f"There is no routing rule {rule_id} that you may see.")


def assignee_fault(rule: RoutingRule, catalog: Catalog) -> str:
    if rule.assignee_user_id:
        works = assignable(catalog, rule.assignee_user_id, rule.tracker_id)
    else:
        works = rule.assignee_group_id in (None, *working_groups(catalog, rule.tracker_id).values())
    return "" if works else f"{assignee_of(rule, catalog)[0]} may not work this tracker's items."


def suppression_rows(found: list[Suppression], catalog: Catalog) -> list[dict[str, Any]]:
    counts = suppressed.counts([rule.pk for rule in found])
    releasing = set(PendingRelease.objects.filter(rule__in=found).values_list("rule", flat=True))
    return [
        {
            **_row(rule, catalog),
            **{name: getattr(rule, name) for name in ("kind", "reason", "starts_at", "ends_at", "ended_at", "state")},
            "owner_user": catalog.people[rule.owner_user_id].name if rule.owner_user_id else None,
            "owner_group": catalog.groups[rule.owner_group_id] if rule.owner_group_id else None,
            **counts[rule.pk],
            "releasing": rule.pk in releasing,
        }
        for rule in found
    ]


def routing_row(rule: RoutingRule, catalog: Catalog) -> dict[str, Any]:
    row, (name, kind) = _row(rule, catalog), assignee_of(rule, catalog)
    return row | {
        "position": rule.position,
        "active": rule.active,
        "assignee_user": name if kind == "user" else None,
        "assignee_group": name if kind == "group" else None,
        "severity": Severity(rule.severity).label if rule.severity else None,
        "tags": rule.tags,
        "fault": row["fault"] or assignee_fault(rule, catalog) or None,
    }


def _row(rule: Rule, catalog: Catalog) -> dict[str, Any]:
    tracker = catalog.trackers[rule.tracker_id]
    names = ("id", "name", "condition", "created_at", "created_by", "modified_at", "modified_by")
    fault = condition_fault(rule.condition)
    return {**{name: getattr(rule, name) for name in names}, "tracker": tracker.name, "fault": fault or None}
