"""Evaluating in tests, and reading what it left."""

import json
from datetime import timedelta

from limits.actions import polling
from limits.actions.evaluation import evaluate
from limits.models import Limit, LimitAlert
from limits.queries.standings import standings
from tests.support.cast import SYSTEM
from tests.support.limits_cubes import load
from tests.support.rest import Caller
from tracker.common import clock
from tracker.common.schedules import today
from tracker.models import Item
from tracker.public import make_transition

EVALUATE = "/limits/rest/v1/limitEvaluation/evaluate"


def days_ago(count):
    return today() - timedelta(days=count)


def after(**passing):
    return clock.unsafe_fixed_at(clock.now() + timedelta(**passing))


def load_desks(cube, day=None, **amounts):
    return load(cube, "Desk,Book,Amount\n" + "".join(f"{desk},B1,{amount}\n" for desk, amount in amounts.items()), day)


def run(cube, name=None, day=None):
    return evaluate(SYSTEM, cube.server, cube.name, name, day)


def found(cube, name=None, day=None):
    """Evaluates, and gives each alert's result and exact value by its member."""
    return {m.name: (m.result, m.value) for check in run(cube, name, day).checks for m in check.alerts}


def tick(cube, day=None, **amounts):
    """Load the desks' amounts, and evaluate that date."""
    load_desks(cube, day, **amounts)
    return run(cube, day=day)


def sweep():
    for cube_id in polling.due_cubes():
        polling.attend(cube_id)


def standing(limit):
    return standings(Limit.objects.filter(pk=limit.pk))[limit.pk]


def reasons(limit):
    return [status.value for status in standing(limit).reasons]


def items(tracker="limit-breaches"):
    return list(Item.objects.filter(tracker__builtin=tracker).select_related("queue", "resolution").order_by("pk"))


def fault_items():
    return items("limit-faults")


def stored(*fields):
    return list(LimitAlert.objects.order_by("pk").values_list(*fields, flat=len(fields) == 1))


def close(actor, item):
    make_transition(actor, item.pk, "Close", comment="Discussed with the desk.", resolution="Excess accepted")


def ask_to_evaluate(username="manager", **body):
    body = {"cubeName": "Positions", "serverName": "Risk"} | body
    return Caller(username).client.post(EVALUATE, json.dumps(body), "application/json")
