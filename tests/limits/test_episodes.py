"""One item for each limit and member, and what it is told."""

import pytest

from limits.actions.loads import withdraw_load
from limits.notices import STORM
from tests.support.cast import SYSTEM
from tests.support.limits_definitions import change_limit, make_limit, raise_limit
from tests.support.limits_evaluation import after, close, days_ago, items, load_desks, reasons, run, stored, sweep, tick
from tests.support.rest import Caller
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.common.errors import Forbidden, Invalid
from tracker.public import make_transition


@pytest.fixture
def limit(risk):
    return make_limit(risk.cube, warning_threshold="90")


def told(item):
    return Caller("root").get(f"items/{item.pk}/history/").text


def states():
    return [(item.queue.name, item.issue_count) for item in items()]


def test_each_member_has_one_item_which_only_those_who_see_the_cube_see(risk, limit):
    tick(risk.cube, Rates=150, FX=95, Credit=1)
    tick(risk.cube, rates=150, fx=95)

    breach, warning = items()
    assert (breach.sym, breach.issue_count, breach.get_severity_display()) == ("Desk limit", 1, "high")
    assert f"Rates is in breach at 150 on {days_ago(0)}" in breach.summary
    assert warning.current_payload["result"] == "WARNING"
    assert stored("item") == [warning.pk, breach.pk] * 2
    seen = {name: Access(getattr(risk, name)).items().count() for name in ("viewer", "loader", "outsider")}
    assert seen == {"viewer": 2, "loader": 0, "outsider": 0}


def test_it_is_reissued_on_a_change_of_status_a_worsening_by_a_tenth_of_the_bound_or_a_new_date(risk, limit):
    steps = [(1, 95, 1), (1, 99, 1), (1, 101, 2), (1, "110.9", 2), (1, 111, 3), (1, 102, 3), (0, 102, 4), (0, 90, 5)]
    for back, amount, issues in steps:
        tick(risk.cube, days_ago(back), Rates=amount)
        assert states() == [("Open", issues)], amount


@pytest.mark.parametrize(
    ("terms", "amounts"),
    [
        ({"kpi_type": "Less Than", "values": ["-50"]}, [-51, "-55.9", -56]),
        ({"values": ["100"], "absolute": True}, [101, -110, -111]),
        ({"kpi_type": "Not Between", "values": ["10", "200"]}, [9, "8.1", 8]),
        ({"values": ["0"]}, [1, 1, "1.1"]),
    ],
)
def test_worsening_is_measured_away_from_the_bound_that_was_crossed(risk, terms, amounts):
    make_limit(risk.cube, **terms)
    for amount, issues in zip(amounts, [1, 1, 2], strict=True):
        tick(risk.cube, Rates=amount)
        assert states() == [("Open", issues)]


def test_recovery_is_recorded_once_also_when_a_member_vanishes_and_the_item_stays_open(risk, limit):
    tick(risk.cube, Rates=150, FX=120, Credit=80)
    tick(risk.cube, Rates=10, Credit=80)
    revisions = [item.revision for item in items()]
    run(risk.cube)

    back, gone = items()
    assert states() == [("Recovered", 1)] * 2
    assert f"back within the limit on {days_ago(0)}, at 10" in back.summary
    assert "FX: no longer in the facts" in gone.summary
    assert [back.revision, gone.revision] == revisions
    assert reasons(limit) == ["OK"]


def test_a_member_that_loses_its_figure_has_not_recovered(risk, limit):
    tick(risk.cube, Rates=150, FX=1)
    tick(risk.cube, Rates="-", FX=1)

    assert states() == [("Open", 1)]


def test_a_relapse_returns_to_the_open_item_but_after_closing_it_is_a_new_episode(risk, limit):
    for amount in 150, 10, 150:
        tick(risk.cube, Rates=amount)
    assert states() == [("Open", 2)]

    tick(risk.cube, Rates=10)
    close(risk.manager, items()[0])
    tick(risk.cube, Rates=150)

    assert states() == [("Closed", 2), ("Open", 1)]


def test_one_closed_in_breach_stays_closed_until_the_next_change_and_then_comes_back(risk, limit):
    tick(risk.cube, Rates=150)
    close(risk.manager, items()[0])
    tick(risk.cube, Rates=155)
    assert (states(), reasons(limit)) == ([("Closed", 1)], ["BREACH"])

    tick(risk.cube, Rates=160)

    assert states() == [("Open", 2)]
    assert items()[0].resolution is None


def test_recovery_is_noted_on_a_closed_item_without_reopening_it(risk, limit):
    tick(risk.cube, Rates=150)
    close(risk.manager, items()[0])
    tick(risk.cube, Rates=1)

    assert states() == [("Closed", 1)]
    assert "recorded the recovery" in told(items()[0])


def test_closing_takes_a_reason_and_the_work_grant(risk, limit):
    tick(risk.cube, Rates=150)
    (item,) = items()

    for given in {"comment": "Discussed with the desk."}, {"resolution": "Data error"}:
        with pytest.raises(Invalid):
            make_transition(risk.manager, item.pk, "Close", **given)
    for actor in risk.viewer, risk.approver:
        with pytest.raises(Forbidden):
            close(actor, item)


def test_a_past_date_gets_its_item_once_and_drives_neither_status_nor_recovery(risk, limit):
    tick(risk.cube, Rates=150, FX=1)
    tick(risk.cube, days_ago(7), Rates=1, FX=200)
    live, past = items()
    close(risk.manager, past)
    run(risk.cube, day=days_ago(7))

    assert states() == [("Open", 1), ("Closed", 1)]
    assert f"on {days_ago(7)}" in past.summary
    assert stored("item") == [live.pk, past.pk, past.pk]
    assert reasons(limit) == ["BREACH"]


def test_a_past_breach_of_a_member_with_an_open_item_is_noted_there(risk, limit):
    tick(risk.cube, Rates=150)
    tick(risk.cube, days_ago(7), Rates=900)

    (item,) = items()
    assert (item.issue_count, item.current_payload["measure_value"]) == (1, "150")
    assert f"at 900 on {days_ago(7)}" in told(item)


def test_withdrawing_the_date_that_showed_a_recovery_brings_the_breach_back(risk, limit):
    tick(risk.cube, days_ago(1), Rates=150)
    wrong = load_desks(risk.cube, Rates=1)
    sweep()
    withdraw_load(SYSTEM, risk.cube, wrong.pk, "The wrong file.")
    sweep()

    assert states() == [("Open", 2)]
    assert reasons(limit)[0] == "BREACH"
    assert [*limit.readings.values_list("as_of", flat=True)] == [days_ago(1)]


def test_retiring_a_limit_is_noted_and_is_no_recovery(risk, limit):
    tick(risk.cube, Rates=150)
    change_limit(limit, retired=True)
    sweep()

    assert (states(), reasons(limit)) == ([("Open", 1)], ["RETIRED"])
    assert "no longer in force" in told(items()[0])


def desks(count, amount, prefix="D"):
    return {f"{prefix}{number}": amount for number in range(count)}


def test_a_storm_is_one_item_with_every_alert_in_the_store(risk, limit):
    tick(risk.cube, **desks(200, 150), Worst=999)

    (summary,) = items()
    assert "201 in breach and 0 in warning. The worst, Worst is in breach at 999" in summary.summary
    assert stored("item") == [summary.pk] * 201

    tick(risk.cube, **desks(210, 150), Worst=999)
    assert states() == [("Open", 1)]
    tick(risk.cube, **desks(230, 150), Worst=999)
    assert states() == [("Open", 2)]

    tick(risk.cube, Worst=999)
    assert states() == [("Recovered", 2), ("Open", 1)]


def test_a_storm_swallows_neither_an_earlier_episode_nor_a_few_breaches_among_warnings(risk, limit):
    tick(risk.cube, Early=95)
    tick(risk.cube, **desks(STORM, 95), Early=95, Late=150)

    early, late, storm = items()
    assert [early.current_payload["level_member"], late.current_payload["level_member"]] == ["Early", "Late"]
    assert (early.queue.name, storm.current_payload["alerts"]) == ("Open", STORM)


def test_evaluating_an_overtaken_date_keeps_its_breach_on_show(risk, limit):
    tick(risk.cube, days_ago(1), Rates=150)
    load_desks(risk.cube, Rates=1)
    run(risk.cube, day=days_ago(1))

    assert (reasons(limit), states()) == (["BREACH", "NOT_EVALUATED"], [("Open", 1)])


def test_the_item_shows_how_its_limit_stands_now(risk, limit):
    tick(risk.cube, Rates=150)
    tick(risk.cube, Rates=107)

    pane = signed_in(risk, "viewer").get(f"/items/{items()[0].pk}/", headers={"X-Requested-With": "fetch"}).text

    assert "Rates at 107" in " ".join(pane.split())


@pytest.mark.parametrize("closed", [False, True])
def test_a_renamed_limit_keeps_its_items(risk, limit, closed):
    tick(risk.cube, Rates=150, FX=150)
    tick(risk.cube, Rates=150, FX=1)
    if closed:
        close(risk.manager, items()[1])
    change_limit(limit, name="Renamed")
    tick(risk.cube, Rates=200, FX=200)

    assert states() == [("Open", 2)] * 2
    assert all("Renamed" in item.summary for item in items())


def test_the_lapse_of_an_increase_is_a_worsening_though_the_figure_stays(risk, limit):
    raise_limit(limit, values=200, end_date=days_ago(0))
    tick(risk.cube, Rates=210)
    close(risk.manager, items()[0])
    with after(days=1):
        run(risk.cube)

    assert states() == [("Open", 2)]
    assert "greater than 100" in items()[0].summary


def test_a_looser_bound_neither_reissues_nor_hides_a_later_worsening(risk, limit):
    tick(risk.cube, Rates=150)
    change_limit(limit, values=140)
    for amount, issues in (150, 1), (163, 1), (164, 2):
        tick(risk.cube, Rates=amount)
        assert states() == [("Open", issues)]


def test_an_item_follows_its_limit_to_another_scope(risk):
    limit = make_limit(risk.cube, scope="Desk=Rates")
    tick(risk.cube, Rates=900, FX=101)
    close(risk.manager, items()[0])
    change_limit(limit, scope="Desk=FX")
    run(risk.cube)

    assert states() == [("Open", 2)]
    assert items()[0].current_payload["scope"] == "Desk=FX"


def test_a_member_that_a_new_scope_leaves_out_has_not_recovered(risk, limit):
    tick(risk.cube, Rates=150, FX=1)
    change_limit(limit, scope="Desk=FX")
    run(risk.cube)

    assert states() == [("Open", 1)]
    assert "no longer covers it" in told(items()[0])
    assert "recover" not in told(items()[0])


def test_a_limit_whose_start_is_put_off_lets_go_of_its_items(risk, limit):
    tick(risk.cube, Rates=150)
    change_limit(limit, start_date=days_ago(-9))
    sweep()

    assert "no longer in force" in told(items()[0])


def test_a_renamed_limit_keeps_its_fault_item_which_still_closes_by_itself(risk):
    limit = make_limit(risk.cube, scope="Desk=FX")
    tick(risk.cube, Rates=1)
    change_limit(limit, name="Renamed")
    run(risk.cube)
    tick(risk.cube, FX=1)

    assert [item.queue.name for item in items("limit-faults")] == ["Closed"]
