from pathlib import Path

import pytest

import tracker.demo
from limits import demo
from limits.models import Limit, Load
from limits.queries.standings import standings
from tests.support.cast import SYSTEM
from tests.support.limits_evaluation import after, sweep
from tracker.public.config import apply_files

SHOWN = {"Desk exposure": "BREACH", "Asia in yen": "NO_RATE", "Cash floor": "LATE", "EMEA in euros": "OK"}


def statuses():
    limits = Limit.objects.filter(name__in=SHOWN)
    return {limit.name: standings([limit])[limit.pk].status for limit in limits}


@pytest.mark.django_db
def test_the_demo_fills_once_and_shows_the_same_states_on_later_days():
    apply_files(SYSTEM, [Path(tracker.demo.__file__).with_name("desk.yaml")])
    demo.fill()
    demo.fill()
    demo.tick()
    assert (statuses(), Load.objects.count()) == (SHOWN, 2)

    for days in 4, 5, 200:
        with after(days=days):
            demo.tick()
            sweep()
            assert statuses() == SHOWN
