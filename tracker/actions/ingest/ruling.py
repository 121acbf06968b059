"""Which rules each alert meets. A tracker with none costs nothing, and a broken rule costs no alert."""

from collections import defaultdict

from tracker.actions.ingest.admission import notice
from tracker.actions.ingest.offer import Offer
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.models import Tracker
from tracker.models.rules import RoutingRule, Rule, Suppression
from tracker.queries import conditions, rules


def meet_rules(offers: list[Offer], catalog: Catalog) -> list[Offer]:
    """Note on each offer the rules that match it. Returns alerts about broken rules, for the caller to store."""
    if not catalog.suppressions_of and not catalog.routing_of:
        return []
    by_tracker = defaultdict(list)
    for offer in offers:
        offer.suppression, offer.routing = None, ()
        by_tracker[offer.tracker.pk].append(offer)
    return [each for pk, own in by_tracker.items() for each in _meet(catalog.trackers[pk], own, catalog)]


def _meet(tracker: Tracker, offers: list[Offer], catalog: Catalog) -> list[Offer]:
    in_force = [*rules.suppressing(catalog, tracker, clock.now()), *catalog.routing_of.get(tracker.pk, ())]
    matched, faults = conditions.match(catalog, tracker, in_force, [offer.alert.content for offer in offers])
    for rule, places in matched.items():
        if isinstance(rule, Suppression):
            for offer in (offers[place] for place in places):
                if not offer.released:
                    offer.suppression = offer.suppression or rule
        elif isinstance(rule, RoutingRule) and places:
            for place in places:
                offers[place].routing += (rule,)
            if fault := rules.assignee_fault(rule, catalog):
                faults[rule] = fault
    return [_broken(tracker, rule, fault, catalog) for rule, fault in faults.items()]


def _broken(tracker: Tracker, rule: Rule, fault: str, catalog: Catalog) -> Offer:
    summary = f"The rule {rule.name!r} of {tracker.name} is not working: {fault}"
    key = f"{rule._meta.model_name}:{rule.pk}"
    return notice(catalog, tracker.name, key, summary, {"rule": rule.name, "detail": fault})
