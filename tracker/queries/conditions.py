"""Rules' conditions: the search language, in which an empty one matches every alert."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from django.db import transaction

from tracker.catalog import Catalog
from tracker.common.errors import Refusal
from tracker.models import Tracker
from tracker.models.rules import Rule
from tracker.queries.search.rules import Content, check, matches

logger = logging.getLogger(__name__)

AnyRule = TypeVar("AnyRule", bound=Rule)

MAX_LENGTH = 4096


def condition_fault(condition: str) -> str:
    if len(condition) > MAX_LENGTH:
        return f"A condition takes at most {MAX_LENGTH:,} characters."
    try:
        if condition:
            check(condition)
    except Refusal as refusal:
        return refusal.detail
    return ""


def places_matching(
    conditions: Sequence[str], tracker: Tracker, catalog: Catalog, alerts: Sequence[Content]
) -> list[list[int]]:
    """For each condition, the places of the alerts that match it."""
    asked = [condition for condition in dict.fromkeys(conditions) if condition]
    places: dict[str, list[int]] = {condition: [] for condition in asked}
    for place, indexes in enumerate(matches(asked, [(tracker.pk, alert) for alert in alerts], catalog)):
        for index in indexes:
            places[asked[index]].append(place)
    return [places[condition] if condition else list(range(len(alerts))) for condition in conditions]


def match(
    catalog: Catalog, tracker: Tracker, rules: Sequence[AnyRule], alerts: Sequence[Content]
) -> tuple[dict[AnyRule, list[int]], dict[AnyRule, str]]:
    """The places that each rule matches, in the rules' order, and why any rule failed. That one matches nothing."""

    def attempt(some: Sequence[AnyRule]) -> dict[AnyRule, list[int]]:
        with transaction.atomic():
            return dict(
                zip(some, places_matching([rule.condition for rule in some], tracker, catalog, alerts), strict=True)
            )

    if not rules:
        return {}, {}
    # Whatever goes wrong, the alerts must be stored. Each rule is then tried alone, to find the one at fault.
    with suppress(Exception):
        return attempt(rules), {}
    matched: dict[AnyRule, list[int]] = {}
    faults = {}
    for rule in rules:
        try:
            matched |= attempt([rule])
        except Refusal as refusal:
            faults[rule] = refusal.detail
        except Exception:
            logger.exception("The condition of the rule %r of %s failed", rule.name, tracker.name)
            faults[rule] = "Its condition failed. The cause is in the log."
    return matched, faults
