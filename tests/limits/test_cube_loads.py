"""Replacing, slicing, confirming and withdrawing, and when facts are fresh."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from limits.actions.loads import NeedsConfirmation, confirm_load, withdraw_load
from limits.models import Arrival, Load, Part
from limits.queries.freshness import expected_day, freshness
from tests.support import racing
from tests.support.limits_cubes import load, make_cube, totals
from tests.support.rest import Caller, problem, read
from tracker.common import clock
from tracker.common.errors import Conflict
from tracker.common.schedules import today
from tracker.models import Calendar

CUBE = "cubes/Risk/Positions/"


def rows(*amounts, desk="A"):
    return "Desk,Book,Amount\n" + "".join(f"{desk},X,{amount}\n" for amount in amounts)


def arrivals():
    found = set(Arrival.objects.values_list("day", "cause"))
    Arrival.objects.all().delete()
    return found


def post(caller, text, query="", **fields):
    form = {"file": SimpleUploadedFile("facts.csv", text.encode()), "as_of": today(), **fields}
    return caller.client.post(f"/api/v1/{CUBE}facts/{query}", form)


def test_a_load_replaces_its_date_and_a_refused_one_changes_nothing(risk):
    feed, yesterday = Caller("loader"), today() - timedelta(1)
    read(post(feed, rows(7), as_of=yesterday), 201)
    read(post(feed, rows(1, 2)), 201)
    made = read(post(feed, rows(5, desk="B")), 201)
    assert (made["rows"], made["last_date"], made["in_force"]) == (1, str(today()), True)
    assert problem(post(feed, rows(1, "x", 3))) == (400, "not_a_number")
    assert (totals(risk.cube), totals(risk.cube, yesterday)) == ({"B": 5}, {"A": 7})
    assert arrivals() == {(yesterday, "facts"), (today(), "facts")}
    viewer = Caller("viewer")
    page = read(viewer.get(f"{CUBE}dates/", page_size=1))
    assert [each["date"] for each in page["results"] + read(viewer.client.get(page["next"]))["results"]] == [
        str(today()),
        str(yesterday),
    ]


def test_a_bad_form_is_refused_with_its_cause(risk):
    feed = Caller("loader")
    for fields, code in [
        ({"as_of": today() + timedelta(2)}, "future_date"),
        ({"as_of": "0001-01-01"}, "not_a_date"),
        ({"as_of": ""}, "date_required"),
        ({"as_of": "soon"}, "invalid"),
        ({"slise": "London"}, "invalid"),
        ({"slice": "a\0"}, "invalid"),
        ({"confirm": "perhaps"}, "invalid"),
        ({"file": "text"}, "file_required"),
    ]:
        assert problem(post(feed, rows(1), **fields)) == (400, code), fields
    read(post(feed, rows(1), as_of=today() + timedelta(1)), 201)


def test_a_load_under_half_the_size_waits_for_confirmation(risk):
    feed = Caller("loader")
    read(post(feed, rows(*[1] * 10)), 201)
    read(post(feed, rows(*[1] * 5)), 201)
    arrivals()
    assert problem(post(feed, rows(1, 1), confirm="false")) == (409, "needs_confirmation")
    assert (totals(risk.cube), arrivals()) == ({"A": 5}, set())
    assert read(post(feed, rows(1, 2), "?confirm=true"), 201)["confirmed_by"] == "loader"
    assert totals(risk.cube) == {"A": 3}
    assert [each["state"] for each in read(feed.get(f"{CUBE}loads/"))["results"]][:2] == ["loaded", "dropped"]


def test_a_waiting_load_can_be_confirmed_until_a_later_one_overtakes_it(risk):
    def waiting(amount):
        with pytest.raises(NeedsConfirmation) as caught:
            load(risk.cube, rows(amount), confirm=False)
        return caught.value.load.pk

    load(risk.cube, rows(1, 1, 1))
    first, second = waiting(7), waiting(8)
    with pytest.raises(Conflict):
        confirm_load(risk.root, risk.cube, first)
    confirm_load(risk.root, risk.cube, second)
    assert totals(risk.cube) == {"A": 8}


def test_a_slice_replaces_only_itself_and_a_whole_date_replaces_all(risk):
    load(risk.cube, rows(1), slice="London")
    load(risk.cube, rows(10, 10, 10), slice="Paris")
    load(risk.cube, rows(2), slice=" LONDON", confirm=False)
    assert totals(risk.cube) == {"A": 32}
    whole = load(risk.cube, rows(100, 100), confirm=False)
    assert totals(risk.cube) == {"A": 200}
    with pytest.raises(NeedsConfirmation, match="loaded whole"):
        load(risk.cube, rows(3), slice="London", confirm=False)
    withdraw_load(risk.root, risk.cube, whole.pk, "Wrong")
    assert totals(risk.cube) == {"A": 32}


def test_a_date_is_incomplete_until_it_has_every_named_slice(db):
    cube = make_cube(slices="London\nParis")
    load(cube, rows(1), slice="london")
    assert freshness(cube)[:2] == ("incomplete", f"The facts for {today()} still lack Paris.")
    with pytest.raises(Exception, match="no slice 'Rome'"):
        load(cube, rows(1), slice="Rome")
    load(cube, rows(1), slice="Paris")
    assert freshness(cube).is_fresh


def test_slices_that_are_not_listed_are_expected_from_recent_dates(risk):
    for name in "London", "Paris":
        load(risk.cube, rows(1), today() - timedelta(2), slice=name)
    for back in 1, 0:
        load(risk.cube, rows(1), today() - timedelta(back), slice="london")
    assert freshness(risk.cube)[:2] == ("incomplete", f"The facts for {today()} still lack Paris.")
    load(risk.cube, rows(1), slice="PARIS")
    assert freshness(risk.cube).is_fresh


def test_a_slice_that_is_missing_when_it_is_due_is_late(db):
    cube = make_cube(slices="London\nParis", due=time(0))
    load(cube, rows(1), expected_day(cube), slice="London")
    assert freshness(cube).state == "late"
    assert freshness(cube).cause.endswith("still lack Paris.")


def test_a_dated_file_replaces_each_date_that_it_holds_and_announces_those_that_changed(db):
    cube, days = make_cube(levels=[], date_column="Date"), [date(2026, 3, n) for n in (2, 3, 4, 5)]
    load(cube, f"Date,Amount\n{days[0]},1\n{days[1]},2\n{days[2]},3\n")
    arrivals()
    load(cube, f"Date,Amount\n{days[1]},2\n{days[2]},4\n{days[3]},5\n", days[0])
    assert arrivals() == {(days[2], "facts"), (days[3], "facts")}
    assert sorted(cube.dates.values_list("day", "rows")) == [(day, 1) for day in days]


def test_withdrawing_brings_back_what_was_replaced(risk):
    feed = Caller("loader")
    read(post(feed, rows(1)), 201)
    route = f"{CUBE}loads/{read(post(feed, rows(2)), 201)['id']}/withdraw/"
    arrivals()
    assert problem(feed.post(route, {"reason": " "}))[0] == 400
    assert read(feed.post(route, {"reason": "Wrong book"}))["state"] == "withdrawn"
    assert (totals(risk.cube), arrivals()) == ({"A": 1}, {(today(), "withdrawal")})
    assert freshness(risk.cube).is_fresh
    assert problem(feed.post(route, {"reason": "Again"})) == (409, "already_withdrawn")


@pytest.mark.parametrize(("slice", "back"), [("", 1), ("London", 0)])
def test_a_withdrawal_that_leaves_a_hole_is_not_fresh_until_the_next_load(risk, slice, back):
    load(risk.cube, rows(1), today() - timedelta(back), slice=slice and "Paris")
    withdraw_load(risk.root, risk.cube, load(risk.cube, rows(2), slice=slice).pk, "Wrong")
    assert freshness(risk.cube).state == "incomplete"
    load(risk.cube, rows(3), slice=slice)
    assert freshness(risk.cube).is_fresh


def test_a_feed_sees_only_its_own_loads(risk):
    others = load(risk.cube, rows(1))
    feed = Caller("loader")
    assert read(feed.get(f"{CUBE}loads/"))["results"] == []
    assert problem(feed.post(f"{CUBE}loads/{others.pk}/withdraw/", {"reason": "Mine"}))[0] == 404


def test_racing_loads_leave_one_in_force_and_the_later_is_measured_against_the_earlier(committed_risk):
    cube = committed_risk.cube
    small, large = racing.behind(
        lambda: load(cube, rows(1, 1, 1)),
        lambda: load(cube, rows(7), confirm=False),
        lambda: load(cube, rows(2, 2, 2), confirm=False),
    )
    assert (type(small), type(large)) == (NeedsConfirmation, Load)
    assert (Part.objects.get(in_force=True).load, totals(cube)) == (large, {"A": 6})


def at(text):
    return clock.unsafe_fixed_at(datetime.fromisoformat(text).replace(tzinfo=UTC))


def test_facts_older_than_the_previous_business_day_are_stale(db):
    cube = make_cube(time_zone="UTC")
    assert freshness(cube).state == "empty"
    load(cube, rows(1), date(2026, 4, 2))
    with at("2026-04-03 23:59"):
        assert freshness(cube).is_fresh
    with at("2026-04-07 09:00"):
        assert freshness(cube).state == "stale"
        cube.calendar = Calendar(public_holidays="GB-ENG")
        assert freshness(cube).is_fresh, "Easter came between."


def test_facts_are_late_once_their_due_time_has_passed(db):
    cube = make_cube(due=time(8), time_zone="America/New_York")
    load(cube, rows(1), date(2026, 3, 5))
    # The clocks went forward on Sunday, 8 March.
    for moment, state in ("03-08 20:00", "fresh"), ("03-09 11:59", "fresh"), ("03-09 12:00", "late"):
        with at(f"2026-{moment}"):
            assert freshness(cube).state == state
    cube.lag = 0
    with at("2026-03-06 12:59"):
        assert expected_day(cube) == date(2026, 3, 5)
    with at("2026-03-06 13:00"):
        assert expected_day(cube) == date(2026, 3, 6)


@pytest.mark.parametrize(("moment", "expected"), [("03-08 07:29", 7), ("03-08 07:30", 8), ("03-09 06:30", 9)])
def test_a_due_time_that_the_clocks_skip_comes_an_hour_later(db, moment, expected):
    cube = make_cube(due=time(2, 30), lag=0, time_zone="America/New_York")
    cube.calendar = Calendar(days="mon tue wed thu fri sat sun")
    with at(f"2026-{moment}"):
        assert expected_day(cube).day == expected
