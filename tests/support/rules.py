"""Making rules for LateTrade as its supervisor, who is given the grant."""

from datetime import timedelta

from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from tracker.actions.rules import save_routing_rule, save_suppression
from tracker.common import clock
from tracker.models import Grant
from tracker.models.rules import SuppressedAlert

HOUR = timedelta(hours=1)


def let_supervisors_set_rules(cast):
    assign_perm(Grant.RULES, Group.objects.get(name="supervisors"), cast.tracker)


def suppress(cast, condition="", **given):
    let_supervisors_set_rules(cast)
    whole = {"name": "Quiet", "reason": "Feed upgrade.", "ends_at": clock.now() + HOUR} | given
    return save_suppression(cast.supervisor, None, tracker="LateTrade", condition=condition, **whole)


def route(cast, name, condition="", **given):
    let_supervisors_set_rules(cast)
    return save_routing_rule(cast.supervisor, None, tracker="LateTrade", name=name, condition=condition, **given)


def kept_ids():
    return list(SuppressedAlert.objects.order_by("pk").values_list("pk", flat=True))


def hours_later(hours):
    return clock.unsafe_fixed_at(clock.now() + hours * HOUR)
