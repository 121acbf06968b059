"""A limit's history, its contributors, the what-if and the desk's panels."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse

from limits import charts, scope
from limits.actions.proposals import propose_change
from limits.models import Proposal
from limits.queries import trials
from limits.queries.history import Point
from limits.templatetags.figures import figure
from tests.support.limits_cubes import load
from tests.support.limits_definitions import change_limit, make_limit, make_terms, raise_limit
from tests.support.limits_evaluation import days_ago, fault_items, items, load_desks, run, stored, tick
from tests.support.limits_pages import downloaded, link, visit, words
from tests.support.surfaces import signed_in
from tracker.common.schedules import today

FETCH = {"X-Requested-With": "fetch"}
NEW = "/limits/definitions/new/"
TRIED = {"try": "", "measure": "Exposure", "scope": "Desk=*", "kpi_type": "Greater Than", "value": "100"}
BOOKS = 'Desk,Book,Amount\nRates,Swaps,120\nRates,"A|""b""",60\nRates,Hedge,-30\nCredit,Bonds,5\n'


def point(day, value, bound=100, result="OK", fault=""):
    value = None if value is None else Decimal(value)
    return Point(today() + timedelta(day), result, "", value, None, [Decimal(bound)], [], 1, 0, 0, fault, "")


def pane(risk, item_id):
    return signed_in(risk, "viewer").get(f"/items/{item_id}/", headers=FETCH)


@pytest.fixture
def past(risk):
    for back, amount in (3, 150), (2, 95), (1, 10):
        load_desks(risk.cube, days_ago(back), Rates=amount)


def test_a_bound_steps_where_it_changed_and_a_date_without_a_figure_breaks_the_line():
    points = [point(0, 0), point(1, 150, result="BREACH"), point(2, None, 180, "", "NO_RATE"), point(3, 50, 180)]

    chart = charts.draw(points, absolute=False)

    assert [label.text for label in chart.levels] == ["0", "50", "100", "150", "200"]
    assert chart.figures == "M12.5 100.0L37.5 25.0M87.5 75.0"
    assert chart.bounds == "M0 50.0H25.0H50.0V10.0H75.0H100"
    assert (chart.marks["bad"], chart.marks["unknown"]) == ("M37.5 25.0h0", "M62.5 100h0")


def test_an_absolute_limit_is_drawn_by_size():
    assert charts.draw([point(0, -150)], absolute=True).figures == charts.draw([point(0, 150)], absolute=False).figures


@pytest.mark.parametrize(
    ("value", "bound"), [(0, 0), (-5, -5), ("1e-10", "2e-10"), ("9" * 48, 1), (10**27 + 1, 10**27)]
)
def test_any_figure_lies_within_the_plot(value, bound):
    chart = charts.draw([point(0, value, bound)], absolute=False)

    assert 0 <= float(chart.figures.split()[1]) <= 100
    assert 2 <= len(chart.levels) <= 9


def test_a_long_fraction_is_cut_visibly_and_never_rounded_onto_its_bound():
    assert figure(Decimal("1234567.5")) == "1,234,567.50"
    assert figure(Decimal("0.0000000012")) == "0.0000000012"
    assert figure(Decimal("99999.999999")) == '<span title="99,999.999999">99,999.99…</span>'


def test_the_history_has_the_bounds_of_each_date(risk):
    limit = make_limit(risk.cube)
    tick(risk.cube, days_ago(1), Rates=150)
    raise_limit(limit, values=[200], end_date=today())
    tick(risk.cube, Rates=150)

    page = words(visit(risk, "limit-history", limit.pk))

    assert f"{today():%-d %b %Y} today Within limit 75.00% Rates 150 200" in page
    assert f"{days_ago(1):%-d %b %Y} 1 day old Breach 150.00% Rates 150 100" in page
    rows = downloaded(risk, "history", limit.pk)
    assert [(row["status"], row["value"]) for row in rows] == [("BREACH", "100"), ("OK", "200")]


def test_the_history_says_which_dates_were_of_other_terms(risk):
    limit = make_limit(risk.cube)
    tick(risk.cube, days_ago(1), Rates=150)
    change_limit(limit, values=[7])
    assert "under another" not in words(visit(risk, "limit-history", limit.pk))

    change_limit(limit, scope="Book=*")
    tick(risk.cube, Rates=150)

    assert "1 date was last evaluated under another" in words(visit(risk, "limit-history", limit.pk))


def test_a_breach_leads_from_the_desk_to_its_largest_contributors(risk):
    limit = make_limit(risk.cube)
    load(risk.cube, BOOKS)
    run(risk.cube)

    page = words(signed_in(risk, "viewer").get(link(pane(risk, items()[0].pk), "Largest contributors")))

    assert "150 Exposure, from 3 facts" in page
    assert 'Swaps 120 80% 1 A|"b" 60 40% 1 Hedge -30 -20% 1' in page
    assert f"#{items()[0].pk}" in page
    rows = downloaded(risk, "contributors", limit.pk, member="Rates")
    assert [row["measure_value"] for row in rows] == ["120", "60", "-30"]


def test_a_contributor_leads_further_down_whatever_it_is_called(risk):
    limit = make_limit(risk.cube, scope="")
    load(risk.cube, BOOKS)
    by_book = visit(risk, "limit-contributors", limit.pk, level="Book", count=2)
    assert "2 others · Show more -25" in words(by_book)

    page = signed_in(risk, "viewer").get(link(by_book, "A|&quot;b&quot;"))

    assert "Rates 60 100% 1" in words(page)
    assert ">Rates</a>" not in page.text


def test_a_written_scope_reads_back():
    filters = scope.parse('A=*|B=sum(x, "y,z")|C="*"|C=(blank)')

    assert scope.parse(scope.write(filters)) == filters


def test_a_date_without_facts_has_no_contributors_and_says_so(risk, past):
    page = visit(risk, "limit-contributors", make_limit(risk.cube).pk, as_of="2001-01-01")

    assert (page.status_code, "has no facts for 2001-01-01" in words(page)) == (404, True)


def test_a_half_filled_form_is_tried_and_nothing_is_stored(risk, past):
    client = signed_in(risk, "manager")

    for headers in FETCH, {}:
        page = words(client.post(NEW, TRIED | {"warning_threshold": "90"}, headers=headers))
        assert "1 date in breach 1 in warning 0 not known 1 within limit" in page
        assert "required" not in page
    assert (Proposal.objects.count(), stored("pk"), items()) == (0, [], [])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"value": ""}, "Give a value"),
        ({"value": "lots"}, "must be a number"),
        ({"scope": "Planet=Mars"}, "Planet"),
        ({"scope": "Desk=Gone"}, "3 not known 0 within limit"),
        ({"upper_warning_value": "1"}, "give the warning_value too"),
        ({"dates": "2"}, "On the 2 stored dates"),
    ],
)
def test_a_trial_says_what_is_in_its_way(risk, past, typed, said):
    assert said in words(signed_in(risk, "manager").post(NEW, TRIED | typed, headers=FETCH))


def test_an_increase_is_tried_beside_the_present_terms_by_proposer_and_approver(risk, past):
    limit = make_limit(risk.cube, warning_values=[90])
    form = reverse("limits:increase-limit", args=[limit.pk])
    typed = signed_in(risk, "manager").post(form, {"try": "", "value": "200"}, headers=FETCH)
    proposal = propose_change(risk.manager, limit.pk, "increase", {"values": [200], "end_date": today()})
    proposed = signed_in(risk, "approver").get(link(pane(risk, proposal.item_id), "What it would have done"))

    for page in typed, proposed:
        assert "0 dates in breach 2 in warning" in words(page)
        assert "it replaces give 1 in breach, 1 in warning" in words(page)


def test_a_large_cube_is_tried_on_fewer_dates_unless_more_are_asked_for(risk, past, monkeypatch):
    monkeypatch.setattr(trials, "MOST_FACTS", 2)

    assert [len(trials.trial(risk.cube, make_terms(), None, dates).points) for dates in (None, 9)] == [2, 3]


def test_a_fault_leads_to_its_limit_and_cube(risk):
    limit = make_limit(risk.cube, scope="Desk=Gone")
    tick(risk.cube, Rates=1)

    panel = pane(risk, fault_items()[0].pk)

    assert link(panel, "Desk limit") == reverse("limits:limit", args=[limit.pk])
    assert link(panel, "Risk/Positions") == "/limits/cubes/Risk/Positions/"
