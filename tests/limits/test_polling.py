"""Which limits are evaluated without being asked, and when."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction

from limits.actions import evaluation, polling
from limits.actions.scheduling import set_scheduled
from limits.models import Arrival, Tick
from limits.tasks import evaluation as tasks
from tests.support import racing
from tests.support.limits_cubes import load, make_cube
from tests.support.limits_definitions import change_limit, make_limit
from tests.support.limits_evaluation import (
    after,
    days_ago,
    fault_items,
    items,
    load_desks,
    reasons,
    run,
    standing,
    stored,
    sweep,
)
from tracker.common import background, clock
from tracker.common.errors import Unavailable

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)


def at(seconds):
    return clock.unsafe_fixed_at(NOON + timedelta(seconds=seconds))


def test_arriving_facts_evaluate_the_eod_limits_alone(risk):
    for polled in "EOD", "On demand", "Intraday":
        make_limit(risk.cube, polling=polled)
    load_desks(risk.cube, Rates=150)
    sweep()

    assert stored("polling", "evaluation__by") == [("EOD", "system:limits")]
    assert not Arrival.objects.exists()


def test_a_new_or_changed_eod_limit_is_evaluated_on_the_latest_facts(risk):
    load_desks(risk.cube, Rates=150)
    sweep()
    limit = make_limit(risk.cube)
    sweep()
    assert reasons(limit) == ["BREACH"]

    change_limit(limit, values=["200"])
    sweep()
    assert reasons(limit) == ["OK"]


def test_asking_always_stores_alerts_and_satisfies_the_automatic_evaluation(risk):
    make_limit(risk.cube)
    load_desks(risk.cube, Rates=150)
    run(risk.cube)
    sweep()
    assert len(stored("pk")) == 1

    run(risk.cube)
    assert len(stored("pk")) == 2


@pytest.mark.parametrize("together", [2, 1000])
def test_a_load_of_many_dates_evaluates_each_new_or_changed_one_within_the_limits_dates(db, monkeypatch, together):
    monkeypatch.setattr(polling, "CHECKS_TOGETHER", together)
    cube = make_cube(date_column="Date")
    limit = make_limit(cube, start_date=days_ago(3))

    def history(*amounts):
        load(cube, "Date,Desk,Book,Amount\n" + "".join(f"{days_ago(n)},Rates,A,{a}\n" for n, a in enumerate(amounts)))
        sweep()

    history(1, 150, 1, 170, 900)
    history(1, 150, 160, 170, 900)

    assert sorted(stored("as_of", "measure_value")) == [(days_ago(3), 170), (days_ago(2), 160), (days_ago(1), 150)]
    assert (len(items()), reasons(limit), limit.readings.count()) == (1, ["OK"], 4)


def test_an_intraday_limit_runs_at_its_rate_and_an_unchanged_run_stores_nothing_more(risk):
    with at(1):
        fast = make_limit(risk.cube, name="Fast", polling="Intraday", rate="*/10 * * * * *")
        make_limit(risk.cube, name="Default", polling="Intraday")
        load_desks(risk.cube, Rates=150)
    for seconds, names in (1, []), (9, []), (10, ["Fast"]), (20, ["Fast"]), (60, ["Fast", "Default"]):
        with at(seconds):
            sweep()
        assert stored("name") == names

    assert standing(fast).reading.checked_at == NOON + timedelta(seconds=60)
    assert [item.issue_count for item in items()] == [1, 1]


def test_missed_runs_are_not_made_up(risk):
    with at(0):
        make_limit(risk.cube, polling="Intraday")
        sweep()
    with at(3600):
        sweep()
        assert polling.due_cubes() == []


def test_an_intraday_limit_runs_only_within_its_dates(risk):
    make_limit(risk.cube, name="Ending", polling="Intraday", end_date=days_ago(0))
    make_limit(risk.cube, name="Starting", polling="Intraday", start_date=days_ago(-1), end_date=days_ago(-1))
    load_desks(risk.cube, Rates=150)
    sweep()
    with after(days=1):
        load_desks(risk.cube, Rates=150)
        sweep()
    with after(days=2):
        sweep()

    assert (stored("name"), Tick.objects.count()) == (["Starting"], 0)


@pytest.mark.parametrize("polled", ["Intraday", "EOD"])
def test_unscheduling_stops_automatic_evaluation_until_it_is_undone(risk, polled):
    limit = make_limit(risk.cube, polling=polled)
    for minutes, scheduled in (2, False), (4, True):
        set_scheduled(risk.approver, limit.pk, scheduled=scheduled)
        load_desks(risk.cube, Rates=150)
        sweep()
        with after(minutes=minutes):
            sweep()
        assert len(stored("pk")) == scheduled


@pytest.mark.parametrize(
    ("now", "due"), [("2026-03-29T00:00Z", "2026-03-29T01:00Z"), ("2026-10-25T00:31Z", "2026-10-26T01:30Z")]
)
def test_a_time_that_the_clocks_skip_or_repeat_comes_once(risk, settings, now, due):
    settings.TIME_ZONE = "Europe/London"
    with clock.unsafe_fixed_at(datetime.fromisoformat(now)):
        make_limit(risk.cube, polling="Intraday", rate="30 1 * * *")
        sweep()

    assert Tick.objects.get().due_at == datetime.fromisoformat(due)


def test_beat_sweeps_every_second_and_an_idle_sweep_builds_no_query(db, django_assert_num_queries):
    assert background.sweeps["limits.tasks.evaluation.evaluate_due"].every == 1
    with django_assert_num_queries(0):
        tasks.evaluate_due()


def test_rivals_take_turns_and_a_slow_cube_holds_up_no_other(committed_risk, monkeypatch):
    slow, quick = committed_risk.cube, committed_risk.other
    for cube in slow, quick:
        make_limit(cube)
        load_desks(cube, Rates=150)
    compute, computed, go_on = evaluation.compute, [], threading.Event()

    def computing(facts, checks):
        computed.append(facts.cube.pk)
        assert facts.cube == quick or go_on.wait(racing.PATIENCE)
        compute(facts, checks)

    monkeypatch.setattr(evaluation, "compute", computing)
    for _ in range(5):
        tasks.evaluate_due()
    racing.wait_until(lambda: stored("cube") == [quick.pk] and slow.pk in computed)

    # Another worker passes it by, and whoever asks waits, but not for ever.
    polling.attend(slow.pk)
    with monkeypatch.context() as patch:
        patch.setattr(evaluation, "PATIENCE_SECONDS", 0.01)
        with pytest.raises(Unavailable, match="still being evaluated"):
            run(slow)
    load_desks(slow, Rates=1)
    asking = racing.start(lambda: run(slow))
    racing.wait_until(lambda: racing.waiting_for_locks() == 1)
    assert computed.count(slow.pk) == 1
    go_on.set()

    assert racing.finish([asking])[0].checks[0].members[0].value == 1
    assert [item.queue.name for item in items() if item.audience_id == slow.pk] == ["Recovered"]
    assert Arrival.objects.filter(cube=slow).exists(), "Facts that came meanwhile still wait for their turn."


def test_an_evaluation_that_is_cut_short_leaves_its_work_waiting(risk):
    make_limit(risk.cube)
    load_desks(risk.cube, Rates=150)
    with transaction.atomic():
        sweep()
        transaction.set_rollback(True)
    assert not items()

    sweep()
    assert len(items()) == len(stored("pk")) == 1


def test_an_eod_limit_whose_own_query_fails_is_tried_again_after_a_while(risk, monkeypatch):
    limit = make_limit(risk.cube)
    load_desks(risk.cube, days_ago(1), Rates=170)
    load_desks(risk.cube, Rates=150)
    with monkeypatch.context() as patch:
        patch.setattr(polling, "CHECKS_TOGETHER", 1)
        patch.setattr("limits.computing.grouping", lambda *_: "SELECT error('No space left')")
        sweep()
    assert (reasons(limit), polling.due_cubes()) == (["FAILED"], [])

    with after(seconds=31):
        sweep()

    assert (reasons(limit), sorted(stored("measure_value"))) == (["BREACH"], [150, 170])
    assert not Arrival.objects.exists()


def test_a_feed_that_stops_raises_an_item_without_a_due_time_if_a_limit_waits_for_it(risk):
    make_limit(risk.cube)
    make_limit(risk.other, polling="On demand")
    for cube in risk.cube, risk.other:
        load_desks(cube, days_ago(10), Rates=5)
    polling.report_lateness()
    assert [(item.audience_id, item.is_open) for item in fault_items()] == [(risk.cube.pk, True)]

    load_desks(risk.cube, Rates=5)
    polling.report_lateness()
    assert not fault_items()[0].is_open


def test_an_intraday_limit_that_has_ended_does_not_run_with_the_others_on_its_last_facts(risk):
    make_limit(risk.cube, name="Ended", polling="Intraday", end_date=days_ago(1))
    make_limit(risk.cube, name="Running", polling="Intraday")
    load_desks(risk.cube, days_ago(1), Rates=150)
    sweep()
    with after(minutes=1):
        sweep()

    assert stored("name") == ["Running"]
