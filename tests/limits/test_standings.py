"""A limit is green only when nothing speaks against it, and whatever does has its own status."""

from contextlib import contextmanager
from datetime import time

import pytest

from limits.actions import polling, supply
from limits.actions.evaluation import Failed
from limits.actions.loads import withdraw_load
from limits.actions.scheduling import set_scheduled
from limits.models import Arrival, Limit, Rate
from limits.notices import STORM
from limits.queries.standings import standings
from tests.support.cast import SYSTEM
from tests.support.limits_cubes import make_cube
from tests.support.limits_definitions import change_limit, make_limit, raise_limit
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
    tick,
)
from tracker.common import cubes
from tracker.common.errors import Unavailable


@pytest.fixture
def limit(risk):
    return make_limit(risk.cube, warning_threshold="90")


@pytest.fixture
def feed(db, monkeypatch):
    """A plug-in's source, with one fact and no digest."""

    class Feed:
        amount, error = 1, None

        def dates(self):
            return [cubes.Dated(days_ago(0), 1)]

        def facts(self, days):
            return [(days_ago(0), "Rates", "A", self.amount)]

    @contextmanager
    def open_feed(spec):
        if source.error:
            raise source.error
        yield source

    source = Feed()
    monkeypatch.setitem(cubes._registered, "feed", open_feed)
    source.cube = make_cube(source="feed")
    return source


def test_evaluation_sets_the_status_and_sets_it_back_with_the_figure_and_its_date(risk, limit):
    assert reasons(limit) == ["NO_DATA"]
    for amount, status, tone in (95, "WARNING", "warn"), (101, "BREACH", "bad"), ("89.999", "OK", "good"):
        tick(risk.cube, Rates=amount, FX=3)
        assert (reasons(limit), standing(limit).tone) == ([status], tone)

    shown = standing(limit).as_json()
    assert (shown["level_member"], shown["measure_value"], shown["utilisation"]) == ("Rates", "89.999", "89.99")
    assert (shown["as_of"], shown["age_days"]) == (days_ago(0), 0)


def test_stale_facts_are_never_green_and_their_breaches_still_show(risk, limit):
    tight = make_limit(risk.cube, name="Tight", values=["1"])
    tick(risk.cube, Rates=5)

    with after(days=7):
        assert (reasons(limit), standing(tight).label) == (["STALE"], "Breach, stale data")
        assert standing(limit).age_days == 7


def test_what_has_changed_since_the_evaluation_is_not_green_without_any_worker(risk, limit):
    changes = [
        lambda: load_desks(risk.cube, Rates=6),
        lambda: load_desks(risk.cube, days_ago(-1), Rates=6),
        lambda: change_limit(limit, values=["99"]),
        lambda: change_limit(limit, scope="Book=*"),
        lambda: risk.cube.measures.update(aggregate="max"),
    ]
    tick(risk.cube, Rates=5)
    for change in changes:
        assert reasons(limit) == ["OK"]
        change()
        assert reasons(limit) == ["NOT_EVALUATED"]
        run(risk.cube)


def test_withdrawn_facts_leave_nothing_green(risk, limit):
    tick(risk.cube, days_ago(1), Rates=5)
    latest = load_desks(risk.cube, Rates=5)
    sweep()
    withdraw_load(SYSTEM, risk.cube, latest.pk, "The wrong file.")

    assert "OK" not in reasons(limit)
    sweep()
    assert "NO_DATA" in reasons(limit)


def test_a_lapsed_increase_is_not_green_and_the_next_evaluation_breaches(risk, limit):
    raise_limit(limit, values=["200"], end_date=days_ago(0))
    tick(risk.cube, Rates=150)
    assert reasons(limit) == ["OK"]

    with after(days=1):
        assert "NOT_EVALUATED" in reasons(limit)
        run(risk.cube)
        assert reasons(limit)[0] == "BREACH"


def test_an_unscheduled_limit_is_not_monitored_and_its_breach_still_shows(risk, limit):
    set_scheduled(risk.approver, limit.pk, scheduled=False)
    tick(risk.cube, Rates=5)
    assert standing(limit).label == "Not monitored"

    tick(risk.cube, Rates=500)
    assert standing(limit).label == "Breach, not monitored"


def test_an_intraday_limit_that_misses_its_runs_is_overdue(risk):
    limit = make_limit(risk.cube, polling="Intraday")
    tick(risk.cube, Rates=5)

    assert reasons(limit) == ["OK"]
    with after(minutes=4):
        assert reasons(limit) == ["OVERDUE"]


def test_limits_outside_their_dates_say_so(risk):
    load_desks(risk.cube, days_ago(1), Rates=5)
    future = make_limit(risk.cube, name="Future", start_date=days_ago(-5))
    ended = make_limit(risk.cube, name="Ended", end_date=days_ago(5))
    new = make_limit(risk.cube, name="New", start_date=days_ago(0))
    sweep()

    assert [reasons(future), reasons(ended), reasons(new)[0]] == [["NOT_STARTED"], ["EXPIRED"], "NO_DATA"]


def test_an_empty_scope_raises_one_item_which_closes_when_it_matches(risk):
    limit = make_limit(risk.cube, scope="Desk=Bonds")
    tick(risk.cube, Rates=5)
    tick(risk.cube, Rates=6)

    assert (reasons(limit), [item.issue_count for item in fault_items()]) == (["NO_MATCH"], [1])
    tick(risk.cube, Bonds=5)
    assert (reasons(limit), [item.resolution.name for item in fault_items()]) == (["OK"], ["Cleared"])


def test_a_storm_of_faults_is_one_item(risk):
    for number in range(STORM + 1):
        make_limit(risk.cube, name=f"Limit {number}", scope=f"Desk=Gone {number}")
    tick(risk.cube, Rates=5)

    (item,) = fault_items()
    assert f"Limit 0 and {STORM} more: scope matches nothing" in item.summary


def test_a_missing_rate_is_one_item_for_its_limits_and_no_recovery_and_its_arrival_evaluates_again(db):
    cube = make_cube(measures={"Exposure": {"column": "Amount", "currency": "USD"}})
    limit = make_limit(cube, currency="EUR")
    make_limit(cube, name="Another", currency="EUR", values=["1000"])
    Rate.objects.create(day=days_ago(20), base="USD", quote="EUR", rate=2)
    for back in 20, 10, 0:
        load_desks(cube, days_ago(back), Rates=60)
        sweep()

    assert (reasons(limit), [item.queue.name for item in items()]) == (["NO_RATE"], ["Open"])
    (fault,) = fault_items()
    assert "no rate from USD to EUR" in fault.summary

    Rate.objects.bulk_create(Rate(day=days_ago(back), base="USD", quote="EUR", rate=3) for back in (10, 0))
    Arrival.objects.create(cube=cube, day=days_ago(10), cause="rate")
    sweep()

    assert stored("measure_value") == [120, 180, 180]
    assert (reasons(limit), fault_items()[0].is_open) == (["BREACH"], False)


def test_a_fault_on_a_past_date_raises_its_item_once_and_leaves_the_status(risk):
    limit = make_limit(risk.cube, scope="Desk=Rates")
    tick(risk.cube, Rates=5)
    tick(risk.cube, days_ago(7), FX=5)
    run(risk.cube, day=days_ago(7))

    assert (reasons(limit), [item.issue_count for item in fault_items()]) == (["OK"], [1])


def test_late_facts_raise_one_item_which_closes_when_they_come(db):
    cube = make_cube(due=time(0))
    limit = make_limit(cube)
    tick(cube, days_ago(10), Rates=5)
    polling.report_lateness()
    polling.report_lateness()

    assert (reasons(limit), [item.issue_count for item in fault_items()]) == (["LATE"], [1])
    tick(cube, Rates=5)
    polling.report_lateness()
    assert (reasons(limit), fault_items()[0].is_open) == (["OK"], False)


@pytest.mark.parametrize("error", [Unavailable("The feed is down."), ZeroDivisionError()])
def test_a_failed_evaluation_shows_and_raises_an_item_until_one_succeeds(feed, error):
    limit = make_limit(feed.cube)
    run(feed.cube)
    feed.error = error
    for _ in range(2):
        with pytest.raises(Failed):
            run(feed.cube)

    assert (reasons(limit), [item.issue_count for item in fault_items()]) == (["FAILED"], [1])
    feed.error = None
    run(feed.cube)
    assert (reasons(limit), fault_items()[0].is_open) == (["OK"], False)


def test_a_failed_automatic_evaluation_waits_and_is_tried_again(feed):
    limit = make_limit(feed.cube)
    feed.error = Unavailable("The feed is down.")
    sweep()
    feed.error = None

    assert polling.due_cubes() == []
    with after(seconds=polling.RETRY_AFTER.seconds + 1):
        sweep()
        assert reasons(limit) == ["OK"]


def test_an_outside_source_that_nobody_has_asked_lately_is_not_green(feed):
    limit = make_limit(feed.cube)
    run(feed.cube)

    with after(minutes=11):
        assert reasons(limit) == ["FAILED"]
        supply.look(feed.cube)
        assert reasons(limit) == ["OK"]


def test_a_source_without_a_digest_is_read_at_every_tick_and_stores_only_what_is_new(feed):
    make_limit(feed.cube, polling="Intraday")
    sweep()
    for minutes, feed.amount in enumerate([150, 150, 151], 1):
        with after(minutes=minutes):
            sweep()

    assert stored("measure_value") == [150, 151]


def test_the_queries_do_not_grow_with_the_limits_and_the_worst_sort_first(risk, django_assert_max_num_queries):
    for bound in range(1, 31):
        make_limit(risk.cube, name=f"{bound}", values=[f"{bound}"])
    tick(risk.cube, Rates=3)

    with django_assert_max_num_queries(8):
        found = standings(Limit.objects.all())

    assert [each.reading.bounds[0] for each in sorted(found.values(), key=lambda each: each.order)] == [*range(1, 31)]
