from datetime import date, datetime, time, timedelta

import pytest

from extracts import tasks
from extracts.actions import runs, scheduling, watching
from extracts.models import ExtractRequest, Schedule, TradingEntity, Trigger
from extracts.queries import health
from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.extracts_books import contract, extract, load, open_items
from tests.support.extracts_snapshots import make_entity
from tracker.actions.configuration import changing
from tracker.common import clock


@pytest.fixture(autouse=True)
def in_london(settings):
    settings.TIME_ZONE = "Europe/London"


def at(moment):
    return clock.unsafe_fixed_at(datetime.fromisoformat(f"2026-{moment}+00:00"))


def plan(moment, cron="30 6 * * *", **fields):
    with at(moment), changing(SYSTEM) as change:
        scheduling.save_schedule(change, Schedule(name="Morning", cron=cron, **fields), TradingEntity.objects.all())


def tick(moment):
    with at(moment):
        scheduling.fire_due(SYSTEM)
    return [f"{each.entity} {each.cut_off:%m-%d}" for each in ExtractRequest.objects.order_by("pk")]


def faults():
    return [item.summary for item in open_items() if item.tracker.name == "ExtractFaults"]


def test_a_schedule_fires_once_by_its_own_zone_with_the_business_zones_date(br):
    make_entity("RG")
    plan("02-02 12:00", time_zone="Asia/Tokyo", cut_off="0")
    assert tick("02-02 21:29") == []
    assert tick("02-02 21:30") == tick("02-02 21:31") == ["BR 02-02", "RG 02-02"]
    assert (Trigger.objects.get().source, faults()) == ("schedule", [])


@pytest.mark.parametrize("day", ["03-29", "10-25"])
def test_a_time_that_the_clocks_skip_or_repeat_fires_once(br, day):
    plan(f"{day} 00:00", "30 1 * * *", cut_off="0")
    for moment in ("00:30", "01:00", "01:30", "02:00", "02:30"):
        fired = tick(f"{day} {moment}")
    assert (fired, faults()) == ([f"BR {day}"], [])


def test_an_inactive_schedule_neither_fires_nor_is_missed(br):
    plan("02-02 00:00", active=False)
    assert tick("02-05 12:00") == []
    schedule = Schedule.objects.get()
    schedule.active = True
    with at("02-05 12:00"), changing(SYSTEM) as change:
        scheduling.save_schedule(change, schedule, None)
    assert (tick("02-06 06:30"), faults()) == (["BR 02-05"], [])


def test_each_missed_date_raises_an_item_and_the_last_is_made_up_for_its_own_date(br):
    load([contract()])
    plan("02-02 00:00")
    assert tick("02-04 01:00") == ["BR 02-02"]
    assert len(faults()) == 2
    runs.run_waiting(SYSTEM, br.pk)
    assert faults() == ["The extract of BR as at 2026-02-01 was missed: it was due at 2026-02-02 06:30 GMT."]
    extract(day=date(2026, 2, 1))
    assert not open_items()


def test_two_schedulers_fire_one_trigger(committed_cast):
    make_entity("BR")
    plan("02-02 00:00")
    assert racing.behind(lambda: tick("02-02 06:30"), lambda: tick("02-02 06:30")) == [["BR 02-01"]]


def watch(moment):
    with at(moment):
        watching.report_late(SYSTEM)
    return [summary.split(" of ")[0] for summary in faults()]


def test_late_data_and_a_late_extract_each_raise_one_item_until_they_come(cast):
    make_entity("BR", data_due=time(6), extract_due=time(7))
    friday = date(2026, 1, 30)
    with at("01-30 05:00"):
        load([contract()])
    assert watch("01-31 12:00") == watch("02-02 05:59") == []
    assert watch("02-02 06:00") == ["The trading data"]
    with at("02-02 06:30"):
        extract(day=friday)
    # That one was made from Friday morning's data.
    assert watch("02-02 07:00") == watch("02-02 07:01") == ["The trading data", "The extract"]
    with at("02-02 08:00"):
        load([contract()])
        extract(day=friday - timedelta(days=1)), extract(day=friday + timedelta(days=7))
        assert watch("02-02 08:00") == ["The extract"]
        extract(day=friday)
    assert watch("02-02 09:00") == []


def test_what_comes_in_time_raises_nothing(cast):
    make_entity("BR", data_due=time(6), extract_due=time(7))
    with at("02-03 05:00"):
        load([contract()])
        extract(day=date(2026, 2, 2))
    assert watch("02-03 23:00") == []


def test_the_sweep_shows_that_it_is_alive(db):
    assert health.pulses() == {"scheduler": (None, False), "listener": (None, False)}
    for moment in ("02-02 06:00", "02-02 06:05"):
        with at(moment):
            assert not health.pulses()["listener"].alive
            tasks.listen()
            assert set(health.pulses().values()) == {(clock.now(), True)}
