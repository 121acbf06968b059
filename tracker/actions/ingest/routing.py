"""What routing rules do to new items. It is all worked out in memory, before the items are written."""

from typing import Any, NamedTuple

from tracker.actions.ingest.offer import Offer
from tracker.actions.ingest.rows import NewItem
from tracker.actions.journal import Journal
from tracker.actions.tagging import MOST_TAGS
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.models import Kind, Severity
from tracker.models.rules import RoutingRule
from tracker.queries.rows import assignee_of
from tracker.queries.rules import assignee_fault

_ROUTER = Actor.system("routing")


class _Effect(NamedTuple):
    assignee: tuple[int | None, int | None]
    severity: int
    tags: list[str]
    data: dict[str, Any]


class Router:
    """Made for one batch, in which many alerts meet the same few rules."""

    def __init__(self, catalog: Catalog, journal: Journal) -> None:
        self._catalog, self._journal = catalog, journal
        self._effects: dict[tuple[int, ...], _Effect | None] = {}

    def route(self, item: NewItem, rules: tuple[RoutingRule, ...]) -> None:
        case = (item.severity, *map(id, rules))
        if case not in self._effects:
            self._effects[case] = self._effect(rules, item.severity)
        if effect := self._effects[case]:
            item.assignee, item.severity, item.tags, data = effect
            item.version += "assignee" in data or "severity" in data
            self._journal.append(item, Kind.ROUTED, _ROUTER, data)

    def _effect(self, rules: tuple[RoutingRule, ...], sent: int) -> _Effect | None:
        """The first rule to name an assignee decides that, and likewise the severity. Tags add up."""
        data: dict[str, Any] = {}
        assignee: tuple[int | None, int | None] = (None, None)
        used = {rule for rule in rules if rule.tags}
        for rule in rules:
            name, kind = assignee_of(rule, self._catalog)
            if name and not assignee_fault(rule, self._catalog):
                assignee = rule.assignee_user_id, rule.assignee_group_id
                data |= {"previous_assignee": None, "assignee": name, "assignee_type": kind}
                used.add(rule)
                break
        severity = next((rule.severity for rule in rules if rule.severity), sent)
        if severity != sent:
            data["severity"] = Severity(severity).label
            used.add(next(rule for rule in rules if rule.severity))
        if tags := sorted(list(dict.fromkeys(tag for rule in rules for tag in rule.tags))[:MOST_TAGS]):
            data["tags"] = tags
        names = [rule.name for rule in rules if rule in used]
        return _Effect(assignee, severity, tags, {"rules": names, **data}) if data else None


def severity_of_reissue(offer: Offer) -> int:
    """A rule that lowered a new item's severity would otherwise be undone by the very next alert."""
    sent = offer.alert.content.severity
    return min(sent, next((rule.severity for rule in offer.routing if rule.severity), sent))
