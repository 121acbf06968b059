"""A trading floor's limits: one in breach, one raised, one without its rate, one on late data and one proposed."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from django.contrib.auth.models import User

from limits.actions import polling
from limits.actions.evaluation import evaluate
from limits.actions.loads import load_facts
from limits.actions.proposals import Kind, propose_change, propose_limit
from limits.actions.rates import push_rates
from limits.demo import facts
from limits.models import Cube, Rate
from limits.queries.cubes import all_cubes
from limits.terms import Polling
from tracker.common import clock
from tracker.common.schedules import today
from tracker.public import Actor, make_transition
from tracker.public.config import apply_files

_ACTOR = Actor.system("demo")
_HISTORY = timedelta(days=90)
_CASH_DELAY = timedelta(days=6)
_LOAD_EVERY = timedelta(minutes=5)


def fill() -> None:
    if _cube("Risk", "Positions"):
        return
    apply_files(_ACTOR, [Path(__file__).with_name("risk.yaml")])
    positions = _cube("Risk", "Positions")
    assert positions
    _propose(positions)
    tick()
    for cube in all_cubes().filter(server__in=["Risk", "Treasury"]):
        polling.attend(cube.pk)
    for limit in positions.limits.filter(polling=Polling.INTRADAY):
        evaluate(_ACTOR, positions.server, positions.name, limit.name)


def tick() -> None:
    """Send the dates that are missing, and now and then today's again. The worker evaluates them."""
    day, now = today(), clock.now()
    if (positions := _cube("Risk", "Positions")) and not positions.dates.filter(
        day=day, arrived_at__gt=now - _LOAD_EVERY
    ):
        days = sorted({*_missing(positions, day), day})
        rates = [Rate(day=each, base="EUR", quote="USD", rate=Decimal(facts.euro_rate(each))) for each in days]
        push_rates(_ACTOR, positions, rates)
        data = facts.positions(days, day, int(now.timestamp()))
        load_facts(_ACTOR, positions, data, confirm=True, file_name="positions.csv")
    if (cash := _cube("Treasury", "Cash")) and (days := _missing(cash, day - _CASH_DELAY)):
        load_facts(_ACTOR, cash, facts.cash(days), confirm=True, file_name="cash.csv")


def _cube(server: str, name: str) -> Cube | None:
    return all_cubes().filter(server=server, name=name).first()


def _missing(cube: Cube, last: date) -> list[date]:
    days = [last - timedelta(days=back) for back in range(_HISTORY.days, -1, -1)]
    held = set(cube.dates.filter(day__gte=days[0]).values_list("day", flat=True))
    return [day for day in days if day.weekday() < 5 and day not in held]


def _propose(cube: Cube) -> None:
    analyst, supervisor = (Actor.of(User.objects.get(username=name)) for name in ("analyst", "supervisor"))
    limits = {limit.name: limit.pk for limit in cube.limits.all()}
    increase = {"values": [100_000_000], "end_date": today() + timedelta(days=14)}
    raised = propose_change(analyst, limits["Rates and credit together"], Kind.INCREASE, increase, "Auction week.")
    make_transition(supervisor, raised.item_id, "Approve")
    terms = {"name": "Single book", "measure": "Exposure", "scope": "Book=*", "kpi_type": "Greater Than"}
    terms |= {"values": "30000000", "warning_threshold": "90", "start_date": str(today()), "polling": "EOD"}
    propose_limit(analyst, cube.server, cube.name, terms, "No one book should carry most of a desk.")
