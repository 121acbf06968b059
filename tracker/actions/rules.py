"""Setting a tracker's suppressions and routing rules, for those who hold its `rules` grant."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from tracker.access import Access, users_holding, working_groups, working_users
from tracker.actions.configuration import Change, changing
from tracker.actions.ingest.alert import SEVERITIES
from tracker.actions.ingest.released import content_of
from tracker.catalog import Catalog
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models import Alert, Grant, Tracker
from tracker.models.rules import RoutingRule, Rule, SuppressedAlert, Suppression
from tracker.queries import conditions, rules, suppressed

AnyRule = TypeVar("AnyRule", bound=Rule)

PREVIEW_SPAN = timedelta(days=7)
PREVIEWED = 2000
_EXAMPLES = 20


def save_suppression(actor: Actor, rule_id: int | None, **given: Any) -> Suppression:
    """Make one, or change what is given. Trackers, users and groups go by name. Its maker is its owner by default."""
    with _setting(actor) as (change, access):
        if rule_id is None:
            rule = Suppression(tracker=settable_tracker(access, given.pop("tracker")), owner_user_id=actor.user_id)
        else:
            rule = _running(access, rule_id)
        _name_party(rule, "owner", given, *owners(access.catalog, rule.tracker_id), "may see")
        _fill(rule, given)
        if rule.ends_at <= clock.now():
            raise Invalid("Its end must be in the future.")
        change.save(rule)
    return rule


def end_suppression(actor: Actor, rule_id: int) -> Suppression:
    """End it now, or call it off if it has yet to start. What it holds stays held."""
    with _setting(actor) as (change, access):
        rule = _running(access, rule_id)
        rule.ended_at = clock.now()
        change.save(rule)
    return rule


def save_routing_rule(actor: Actor, rule_id: int | None, **given: Any) -> RoutingRule:
    """Make one, or change what is given. `position` is its place among its tracker's rules, from 0."""
    with _setting(actor) as (change, access):
        if rule_id is None:
            rule = RoutingRule(tracker=settable_tracker(access, given.pop("tracker")))
        else:
            rule = _own(access, rules.routing_rule(access, rule_id))
        workers = working_users(access.catalog, rule.tracker_id), working_groups(access.catalog, rule.tracker_id)
        _name_party(rule, "assignee", given, *workers, "may work")
        if "severity" in given:
            given["severity"] = SEVERITIES.get(given["severity"])
        order = list(RoutingRule.objects.filter(tracker=rule.tracker_id))
        place = given.pop("position", order.index(rule) if rule in order else len(order))
        order = [other for other in order if other != rule]
        order.insert(place, rule)
        _fill(rule, given)
        for position, each in enumerate(order):
            if each is rule:
                rule.position = position
            elif each.position != position:
                # Not through the checks: a neighbour that has gone stale must not be in the way.
                RoutingRule.objects.filter(pk=each.pk).update(position=position)
        change.save(rule)
    return rule


def delete_routing_rule(actor: Actor, rule_id: int) -> None:
    with _setting(actor) as (change, access):
        change.delete(_own(access, rules.routing_rule(access, rule_id)))


def preview(actor: Actor, tracker: str, condition: str) -> dict[str, Any]:
    """What a condition matches among the tracker's latest alerts, suppressed ones included. It stores nothing."""
    access = Access(actor)
    found = settable_tracker(access, tracker)
    if fault := conditions.condition_fault(condition):
        raise Invalid(fault, code="invalid_condition")
    recent = {"tracker": found, "received_at__gt": clock.now() - PREVIEW_SPAN}
    both: list[Alert | SuppressedAlert] = [
        *suppressed.leading(Alert.objects.filter(**recent).order_by("-received_at"), PREVIEWED),
        *suppressed.leading(SuppressedAlert.objects.filter(release=None, **recent).order_by("-received_at"), PREVIEWED),
    ]
    alerts = sorted(both, key=lambda alert: (alert.received_at, alert.pk), reverse=True)[:PREVIEWED]
    contents = list(map(content_of, alerts))
    (places,) = conditions.places_matching([condition], found, access.catalog, contents)
    severities = Counter(contents[place].severity_name for place in places)
    return {
        "examined": len(alerts),
        "since": alerts[-1].received_at if alerts else None,
        "matched": len(places),
        "severities": {name: severities[name] for name in SEVERITIES if severities[name]},
        "examples": [_example(alerts[place]) for place in places[:_EXAMPLES]],
    }


def owners(catalog: Catalog, tracker_id: int) -> tuple[dict[str, int], dict[str, int]]:
    """The users and the groups that see a tracker, by name."""
    users = users_holding(catalog, Grant.VIEW, tracker_id) | working_users(catalog, tracker_id)
    viewing = {catalog.groups[pk]: pk for pk in catalog.grants.get((tracker_id, Grant.VIEW), ())}
    return users, viewing | working_groups(catalog, tracker_id)


def _example(alert: Alert | SuppressedAlert) -> dict[str, Any]:
    item_id = alert.item_id if isinstance(alert, Alert) else None
    return {"received_at": alert.received_at, "item": item_id, "alert": exactjson.loads(alert.body)}


@contextmanager
def _setting(actor: Actor) -> Iterator[tuple[Change, Access]]:
    """The block finds its rule through `settable_tracker` or `_own`, which check the grant."""
    with changing(actor, authorise=Access.require_write) as change:
        yield change, Access(actor)


def settable_tracker(access: Access, name: str) -> Tracker:
    tracker = access.tracker(name)
    _require_grant(access, tracker)
    return tracker


def _own(access: Access, rule: AnyRule) -> AnyRule:
    _require_grant(access, access.catalog.trackers[rule.tracker_id])
    return rule


def _require_grant(access: Access, tracker: Tracker) -> None:
    if not rules.may_set(access, tracker.pk):
        raise Forbidden(f"You may not set rules on {tracker.name}. That takes its rules grant.")


def _running(access: Access, rule_id: int) -> Suppression:
    rule = _own(access, rules.suppression(access, rule_id))
    if rule.state == "ended":
        raise Conflict(f"{rule.name!r} has ended. Make a new one.", code="rule_ended")
    return rule


def _name_party(
    rule: Rule, role: str, given: dict[str, Any], users: dict[str, int], groups: dict[str, int], right: str
) -> None:
    """Takes `{role}_user` and `{role}_group` out of `given`. Either replaces both, and an empty name clears them."""
    names = {kind: given.pop(f"{role}_{kind}", None) for kind in ("user", "group")}
    if any(name is not None for name in names.values()):
        for (kind, name), known in zip(names.items(), (users, groups), strict=True):
            if name and name not in known:
                raise Invalid(f"There is no {kind} {name!r} that {right} this tracker's items.", code=f"invalid_{role}")
            setattr(rule, f"{role}_{kind}_id", known[name] if name else None)


def _fill(rule: Rule, given: dict[str, Any]) -> None:
    if given.pop("tracker", rule.tracker.name) != rule.tracker.name:
        raise Invalid("A rule cannot move to another tracker.")
    for name, value in given.items():
        setattr(rule, name, value)
