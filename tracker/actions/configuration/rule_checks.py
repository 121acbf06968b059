"""What a suppression or a routing rule must satisfy, from whichever surface it comes."""

from datetime import timedelta

from tracker import catalog
from tracker.actions.configuration.faults import fault_in
from tracker.actions.tagging import clean_tags
from tracker.common.errors import Invalid
from tracker.models.rules import RoutingRule, Rule, Suppression
from tracker.queries.conditions import condition_fault
from tracker.queries.rules import assignee_fault

LONGEST_SUPPRESSION = timedelta(days=366)


def check_rule(rule: Rule) -> None:
    """It also spells a routing rule's tags as items have them."""
    if rule.tracker.builtin:
        raise fault_in(rule, "tracker", f"{rule.tracker.name} is built in, and takes no rules.")
    if isinstance(rule, Suppression) and rule.ended_at:
        return  # Ending one must succeed, whatever has become of its condition or owner.
    known = catalog.current()
    if fault := condition_fault(rule.condition):
        raise fault_in(rule, "condition", fault)
    if isinstance(rule, Suppression):
        _check_suppression(rule, known)
    elif isinstance(rule, RoutingRule):
        _check_routing(rule, known)


def _check_suppression(rule: Suppression, known: catalog.Catalog) -> None:
    if not rule.owner_user_id and not rule.owner_group_id:
        raise fault_in(rule, "owner_user", "It needs an owner.")
    if rule.ends_at and rule.starts_at and rule.ends_at - rule.starts_at > LONGEST_SUPPRESSION:
        raise fault_in(rule, "ends_at", f"It lasts at most {LONGEST_SUPPRESSION.days} days.")
    if (initial := known.initial.get(rule.tracker_id)) and initial.pk in known.approval_queues:
        raise fault_in(rule, "tracker", f"Each new item of {rule.tracker.name} waits for an approval.")


def _check_routing(rule: RoutingRule, known: catalog.Catalog) -> None:
    try:
        rule.tags = clean_tags(rule.tags)
    except Invalid as refusal:
        raise fault_in(rule, "tags", refusal.detail) from None
    if not (rule.assignee_user_id or rule.assignee_group_id or rule.severity or rule.tags):
        raise fault_in(rule, "tags", "It must set an assignee, a severity or tags.")
    # An export brings along an assignee who has left, and must still apply. The rule then shows its fault.
    has_left = rule.assignee_user_id and not known.people[rule.assignee_user_id].is_active
    if rule.active and not has_left and (fault := assignee_fault(rule, known)):
        raise fault_in(rule, "assignee_user" if rule.assignee_user_id else "assignee_group", fault)
