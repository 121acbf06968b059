"""The board, the alert store's pages, and evaluating from a page."""

import re
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from limits.actions.rates import push_rates
from limits.actions.scheduling import set_scheduled
from limits.models import Measure, Rate
from limits.queries import exports
from limits.queries.cubes import cube_named
from limits.queries.ranking import ranks
from limits.views import board
from tests.support.limits_cubes import load
from tests.support.limits_definitions import change_limit, make_limit, raise_limit
from tests.support.limits_evaluation import after, days_ago, load_desks, run, stored, tick
from tests.support.limits_pages import downloaded, link, visit, words
from tests.support.rest import Caller
from tests.support.surfaces import signed_in
from tracker.common.schedules import today
from tracker.public.items import Access

WORST_FIRST = ["Far over", "Over", "Near", "Nowhere", "Busy", "Calm", "Later"]


@pytest.fixture
def limits(risk):
    bounds = {"Calm": 1000, "Over": 90, "Busy": 200, "Near": 105, "Far over": 50}
    made = {name: make_limit(risk.cube, name=name, values=[n], warning_threshold=90) for name, n in bounds.items()}
    make_limit(risk.cube, name="Nowhere", scope="Desk=Gone")
    make_limit(risk.cube, name="Later", start_date=days_ago(-9))
    change_limit(make_limit(risk.cube, name="Dropped"), retired=True)
    tick(risk.cube, Rates=100, Credit=1)
    return made


def listed(answer):
    return re.findall(r'/"><b>([^<]*)</b></a>', answer.text)


def is_green(answer):
    return bool(re.search(r'class="\w+ good"', answer.text))


def test_the_worst_come_first_each_with_its_figure_date_and_age(risk, limits):
    page = visit(risk, "home")

    assert listed(page) == WORST_FIRST
    assert "2 in breach 1 in warning 1 not known 2 within limit 1 not in force" in words(page)
    assert f"200.00% 100 Rates, worst of 2 greater than 50 {today():%-d %b %Y} today" in words(page)


def test_filters_narrow_the_board_and_a_tile_keeps_the_other_counts(risk, limits):
    assert listed(page := visit(risk, "home", show="breach")) == ["Far over", "Over"]
    assert "2 within limit" in words(page)
    assert listed(visit(risk, "home", q="far", cube="Risk/Positions")) == ["Far over"]
    assert "No limit matches" in words(visit(risk, "home", cube="Risk/Other"))


@pytest.mark.parametrize(
    ("spoil", "label"),
    [
        (lambda risk, limit: load_desks(risk.cube, Rates=2), "Not evaluated"),
        (lambda risk, limit: change_limit(limit, values=[99]), "Not evaluated"),
        (lambda risk, limit: set_scheduled(risk.approver, limit.pk, scheduled=False), "Not monitored"),
    ],
)
def test_nothing_is_green_unless_it_is_known_to_be_well(risk, spoil, label):
    limit = make_limit(risk.cube)
    tick(risk.cube, Rates=1)
    assert is_green(visit(risk, "home"))

    spoil(risk, limit)

    for page in visit(risk, "home"), visit(risk, "limit", limit.pk):
        assert label in words(page)
        assert not is_green(page)
    assert "1 not known 0 within limit" in words(visit(risk, "home"))
    assert not is_green(visit(risk, "limit-history", limit.pk))


def test_stale_facts_are_never_green_and_their_breaches_still_show(risk, limits):
    with after(days=10):
        page = visit(risk, "home")

    assert not is_green(page)
    assert "Breach Stale data" in words(page)
    assert "10 days old" in words(page)


def test_ranks_are_kept_until_a_result_or_a_rate_changes_or_time_passes(risk):
    Measure.objects.update(currency="USD")
    cube, rate = cube_named(Access(risk.root), "Risk", "Positions"), {"day": today(), "base": "EUR", "quote": "USD"}
    limit = make_limit(cube, currency="EUR", polling="Intraday")
    push_rates(risk.root, None, [Rate(**rate, rate=Decimal(2))])
    tick(cube, Rates=150)
    first = ranks([cube])[limit.pk]
    assert (first.tone, ranks([cube])[limit.pk] is first) == ("good", True)

    with after(minutes=4):
        assert ranks([cube])[limit.pk].tone == "unknown"
    assert ranks([cube])[limit.pk].tone == "good"
    push_rates(risk.root, None, [Rate(**rate, rate=Decimal(1))])
    assert ranks([cube])[limit.pk].tone == "unknown"
    run(cube)
    assert ranks([cube])[limit.pk].tone == "bad"


def test_only_the_limits_that_changed_are_ranked_again(risk):
    cube, rate = risk.cube, Rate(day=today(), base="GBP", quote="CHF", rate=Decimal(2))
    quiet, changed = make_limit(cube, name="Quiet"), make_limit(cube, name="Changed")
    tick(cube, Rates=50)
    first = ranks([cube])

    change_limit(changed, values=["10"])
    assert ranks([cube])[changed.pk].tone == "unknown"
    run(cube, "Changed")
    push_rates(risk.root, None, [rate])
    with after(minutes=1):
        later = ranks([cube])
    assert (later[changed.pk].tone, later[quiet.pk] is first[quiet.pk]) == ("bad", True)
    load_desks(cube, Rates=60)
    assert ranks([cube])[quiet.pk].tone == "unknown"


def test_a_raised_limit_shows_the_bound_that_holds(risk, limits):
    raise_limit(limits["Over"], values=[4321], end_date=today())

    assert f"greater than 4,321 Raised until {today():%-d %b %Y}" in words(visit(risk, "home"))


def test_the_board_is_paged_on_the_page_and_in_rest(risk, limits, monkeypatch):
    monkeypatch.setattr(board, "PAGE_SIZE", 4)
    first = Caller("viewer").client.get("/api/v1/limit-board/?page_size=4").json()
    second = Caller("viewer").client.get(first["next"]).json()

    assert listed(visit(risk, "home", page=2)) == WORST_FIRST[4:]
    assert [row["name"] for row in first["results"] + second["results"]] == WORST_FIRST
    assert (first["counts"]["breach"], second["next"]) == (2, None)


def test_the_download_is_the_board_as_filtered(risk, limits):
    rows = downloaded(risk, "board", show="breach")

    shown = "name", "status", "level_member", "measure_value", "value", "utilisation", "as_of", "age_days"
    assert [rows[0][name] for name in shown] == ["Far over", "BREACH", "Rates", "100", "50", "200", str(today()), "0"]
    assert len(rows) == 2
    assert visit(risk, "download-board").getvalue().startswith(b"PK")


@pytest.mark.parametrize("route", ["home", "alerts", "download-board", "download-alerts"])
def test_more_limits_take_no_more_queries(risk, route):
    client, counts = signed_in(risk, "viewer"), []
    for more in 1, 15:
        for number in range(more):
            make_limit(risk.cube, name=f"Limit {more}.{number}")
        tick(risk.cube, Rates=150)
        client.get(reverse(f"limits:{route}"))
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse(f"limits:{route}"))
        counts.append(len(queries))

    assert counts[0] == counts[1]


def test_an_empty_board_says_how_to_start(risk):
    assert "Propose one" in words(visit(risk, "home", role="manager"))
    assert "An administrator can grant that" in words(visit(risk, "home", role="nobody"))


def test_evaluating_from_a_page_says_what_was_found_or_why_nothing_was(risk):
    limit, client = make_limit(risk.cube, polling="On demand"), signed_in(risk, "manager")
    one = reverse("limits:evaluate-limit", args=[limit.pk])
    assert "has no facts" in words(client.post(one, follow=True))

    load_desks(risk.cube, days_ago(1), Rates=150, Credit=150)
    load_desks(risk.cube, Rates=150)

    assert "1 breach and 0 warnings" in words(client.post("/limits/cubes/Risk/Positions/evaluate/", follow=True))
    assert "2 breaches" in words(client.post(one, {"as_of": days_ago(1)}, follow=True))
    assert "must be a date" in words(client.post(one, {"as_of": "soon"}, follow=True))
    assert len(stored("pk")) == 3


def test_alerts_are_filtered_paged_and_shown_with_their_query(risk, limits, monkeypatch):
    monkeypatch.setattr("tracker.views.paging.PAGE_SIZE", 2)
    client = signed_in(risk, "viewer")
    older = client.get(link(visit(risk, "alerts"), "Next page"))

    assert (older.text.count("Its largest contributors"), "Next page" in older.text) == (1, False)
    assert "Far over" not in words(visit(risk, "alerts", result="WARNING"))
    assert "SELECT" in words(visit(risk, "alert", stored("pk")[0]))
    assert [row["name"] for row in downloaded(risk, "alerts", result="WARNING")] == ["Near"]


def test_too_many_alerts_are_refused_and_not_cut_short(risk, limits, monkeypatch):
    monkeypatch.setattr(exports, "MOST_ALERTS", 2)

    assert visit(risk, "download-alerts").status_code == 413
    assert len(downloaded(risk, "alerts", result="BREACH")) == 2


def test_a_member_stays_text_in_pages_and_files(risk):
    limit = make_limit(risk.cube)
    load(risk.cube, "Desk,Book,Amount\n=<script>x</script>,B1,150\n")
    run(risk.cube)

    ones = [visit(risk, route, limit.pk) for route in ("limit", "limit-history", "limit-contributors")]
    for page in visit(risk, "home"), visit(risk, "alerts"), *ones:
        assert "=&lt;script&gt;x" in page.text
        assert "<script>x" not in page.text
    assert downloaded(risk, "board")[0]["level_member"] == "'=<script>x</script>"


def test_a_filter_that_makes_no_sense_is_refused(risk):
    limit = make_limit(risk.cube)
    load_desks(risk.cube, Rates=1)
    asked = [
        *(("home", (), query) for query in ({"show": "x"}, {"q": "\0"}, {"cube": "\0/x"}, {"polling": "x"})),
        *(("alerts", (), query) for query in ({"cursor": "9" * 30}, {"as_of": "x"}, {"name": "\0"}, {"item": "-"})),
        ("download-board", (), {"kind": "pdf"}),
        ("limit-history", [limit.pk], {"dates": "0"}),
        *(("limit-contributors", [limit.pk], {name: "\0"}) for name in ("level", "within", "member", "count")),
    ]

    for route, args, query in asked:
        assert visit(risk, route, *args, **query).status_code == 400, (route, query)
