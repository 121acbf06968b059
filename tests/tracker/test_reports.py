"""Reports count what happened, and each count is that of the list which it opens."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta
from html import unescape
from random import Random
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from django.core.management import call_command
from django.urls import reverse

from tests.support.cast import SYSTEM
from tests.support.engine import configure, found, queue, refused
from tests.support.surfaces import signed_in
from tracker.access import Access
from tracker.actions.assignment import assign
from tracker.actions.configuration.rules import FalseAlarm, set_false_alarms
from tracker.actions.creation import create_item
from tracker.actions.overdue import mark_overdue
from tracker.actions.preferences import choose_zone
from tracker.actions.tallying import catch_up, tallies
from tracker.actions.transitions import make_transition
from tracker.common.clock import unsafe_fixed_at
from tracker.configfile import apply_files
from tracker.models import Item, Resolution
from tracker.models.reports import Holding, Key, KeyTally, Milestone, Tallied, Tally
from tracker.queries import events, reports
from tracker.queries.filters import ItemFilter
from tracker.queries.reports import Scope
from tracker.queries.reports.periods import Period
from tracker.queries.views import ItemView

MARCH = {"from": "2026-03-02", "to": "2026-03-04"}


def at(text):
    return unsafe_fixed_at(datetime.fromisoformat(f"2026-{text}Z"))


def close(cast, item, resolution="Resolved", by="analyst"):
    if cast.item(item).queue.name == "Open":
        make_transition(getattr(cast, by), item, "Investigate")
    make_transition(getattr(cast, by), item, "Close", comment="Looked at it.", resolution=resolution)


def mark(resolution, *, false_alarm=True):
    set_false_alarms(SYSTEM, [FalseAlarm("LateTrade", "Closed", resolution, false_alarm)])


def numbers(actor, name, given=MARCH):
    table = reports.named(name).table(Scope(Access(actor), given))
    return {row.label: [*(each.number for each in row.counts), *row.measures] for row in table.rows}


def test_a_reopened_item_counts_once_on_a_bar_and_only_its_last_verdict_stands(cast):
    mark("Raised in Error")
    with at("03-02T08:00"):
        twice, waiting = cast.alert(alertkey="a"), cast.alert(alertkey="b")
        cast.alert(alertkey="a")
    with at("03-02T08:30"):
        close(cast, twice, "Raised in Error")
    catch_up()
    assert numbers(cast.auditor, "keys") == {"Late trades · VOD.L a": [0, 1, 0, 2, 1.0]}

    with at("03-02T10:00"):
        make_transition(cast.supervisor, twice, "Reopen")
    with at("03-02T12:30"):
        mark_overdue(SYSTEM)
        close(cast, twice, by="supervisor")
    with at("03-03T09:00"):
        assign(cast.analyst, waiting, group="analysts")
        cast.alert(alertkey="a")
    catch_up()

    assert numbers(cast.auditor, "flow") == {"2 Mar": [2, 1, 1], "3 Mar": [1, 0, 0], "4 Mar": [0, 0, 0]}
    assert numbers(cast.auditor, "time-to-close") == {"Late trades": [1, 1, 0, 0, 0, 0, timedelta(minutes=90)]}
    assert numbers(cast.auditor, "time-in-queue") == {
        "Late trades · Open": [1, 0, 0, 0, 0, 0, timedelta(minutes=30)],
        "Late trades · Investigating": [1, 1, 0, 0, 0, 0, timedelta(minutes=75)],
    }
    assert numbers(cast.auditor, "ttl-misses") == {"Late trades · Open": [1, timedelta(hours=4)]}
    assert numbers(cast.auditor, "workload") == {"Unassigned": [1], "analysts": [1]}
    assert numbers(cast.auditor, "closed-by") == {"analyst": [1], "supervisor": [1]}
    assert numbers(cast.auditor, "keys") == {"Late trades · VOD.L a": [1, 0, 1, 3, 0.0]}
    with at("03-03T11:00"):
        assert [*numbers(cast.auditor, "backlog").values()] == [[0], [1], [0], [1], [0], [0]]
    mark("Resolved")
    assert numbers(cast.auditor, "keys") == {"Late trades · VOD.L a": [1, 1, 0, 3, 1.0]}


def busy_days(cast):
    """Around the night on which London's clocks go back, with sweeps at odd moments."""
    dice, now = Random(7), datetime(2026, 10, 22, tzinfo=UTC)
    mark("Raised in Error")
    for step in range(150):
        now += timedelta(minutes=dice.expovariate(1 / 55))
        with unsafe_fixed_at(now):
            items = list(Item.objects.order_by("pk"))
            item, roll = dice.choice(items) if items else None, dice.random()
            if step == 70:
                configure(cast.tracker, persist_reissues=True)
            elif item is None or roll < 0.3:
                cast.send(*({"sym": dice.choice("Aa"), "alertkey": dice.choice(["", "x", 'y "z"'])} for _ in range(2)))
            elif roll < 0.35:
                create_item(cast.analyst, "LateTrade", "By hand", sym="A")
            elif roll < 0.5:
                mark_overdue(SYSTEM)
            elif not item.is_open:
                make_transition(cast.supervisor, item.pk, "Reopen")
            elif roll < 0.65:
                assign(cast.analyst, item.pk, **dice.choice([{"user": "supervisor"}, {"group": "analysts"}, {}]))
            else:
                close(cast, item.pk, *dice.choice([("Resolved", "analyst"), ("Raised in Error", "supervisor")]))
            if dice.random() < 0.2:
                catch_up()
    catch_up()
    return now


def every_count(actor, given):
    scope = Scope(Access(actor), given)
    counts = [("totals", count) for _, count in reports.totals(scope)]
    return counts + [(each.name, n) for each in reports.REPORTS for row in each.table(scope).rows for n in row.counts]


def test_every_count_is_that_of_its_list_in_any_zone_and_however_the_feed_was_cut(cast):
    periods = [
        ("Europe/London", "2026-10-25", "2026-10-25"),
        ("Asia/Kolkata", "2026-10-23", "2026-10-26"),
        ("Asia/Kathmandu", "2026-10-24", "2026-10-24"),
        ("America/St_Johns", "2026-09-01", "2026-10-26"),
        ("Australia/Lord_Howe", "2026-01-01", "2026-12-31"),
    ]
    with unsafe_fixed_at(busy_days(cast)):
        filled = set()
        for zone, first, last in periods:
            choose_zone(cast.auditor, zone)
            access, given = Access(cast.auditor), {"from": first, "to": last}
            for name, count in (counts := every_count(cast.auditor, given)):
                wanted = ItemView.read(urlsplit(count.link).query).wanted
                assert (wanted, wanted.hints) == (ItemFilter.parse(count.filter), [])
                assert wanted.matching(access).count() == count.number, (zone, name, count)
                filled |= {name} if count.number else set()
        assert filled == {"totals", *(each.name for each in reports.REPORTS)}

        # As for a home that was filled before there were reports.
        for model in (Holding, Key, KeyTally, Milestone, Tallied, Tally):
            model.objects.all().delete()
        assert catch_up()
        assert every_count(cast.auditor, given) == counts


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/London", "2026-03-29", 23),
        ("Europe/London", "2026-10-25", 25),
        ("Australia/Lord_Howe", "2026-04-05", 24.5),
        ("America/Santiago", "2026-09-06", 23),
    ],
)
def test_the_bars_of_a_day_cover_it_when_the_clocks_change(zone, day, hours):
    bars = Period.parse({"from": day, "to": day}, ZoneInfo(zone)).bars()

    assert sum((bar.end - bar.start for bar in bars), timedelta()) == timedelta(hours=hours)
    assert len({bar.label for bar in bars}) == len(bars)


def test_a_day_begins_at_the_readers_midnight(cast):
    for moment in ("03-02T18:29:59", "03-02T18:30"):
        with at(moment):
            cast.alert(alertkey=moment)
    catch_up()
    choose_zone(cast.analyst, "Asia/Kolkata")
    choose_zone(cast.auditor, "UTC")

    assert [row[0] for row in numbers(cast.analyst, "flow").values()] == [1, 1, 0]
    assert [row[0] for row in numbers(cast.auditor, "flow").values()] == [2, 0, 0]


def test_a_sweep_that_dies_loses_nothing_and_doubles_nothing(cast, monkeypatch):
    monkeypatch.setattr(events, "_MOST_CHANGES", 2)
    with at("03-02T08:00"):
        for key in "abc":
            close(cast, cast.alert(alertkey=key))
    assert not catch_up(seconds=0)
    assert Scope(Access(SYSTEM), {}).as_of == datetime(2026, 3, 2, 8, tzinfo=UTC)

    def die(*stretch, add=tallies.add):
        add(*stretch)
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(tallies, "add", die)
        with pytest.raises(ConnectionError):
            catch_up()
    assert [catch_up(), catch_up()] == [True, True]

    assert numbers(cast.auditor, "flow")["2 Mar"] == [3, 0, 3]


def test_history_is_counted_under_queues_that_have_since_been_renamed(cast):
    with at("03-02T08:00"):
        close(cast, cast.alert())
    for name in ("Open", "Investigating", "Closed"):
        configure(queue(name), name=f"Now {name}")
    catch_up()

    assert [*numbers(cast.auditor, "time-in-queue")] == ["Late trades · Now Open", "Late trades · Now Investigating"]
    assert numbers(cast.auditor, "flow")["2 Mar"] == [1, 0, 1]


def test_reports_hold_only_the_audiences_that_the_reader_sees(cast, tmp_path):
    (file := tmp_path / "other.yaml").write_text(
        """
        trackers:
          - name: Other
            grants: {work: [supervisors], raise: [feeds]}
            queues:
              - {name: Open, state: initial}
              - {name: Done, state: final, resolutions: [Real, {name: Noise, false_alarm: true}]}
            transitions: [{name: Close, from: Open, to: Done}]
        """
    )
    apply_files(SYSTEM, [file])
    item, _ = (cast.alert(tracker="Other") for _ in range(2))
    make_transition(cast.supervisor, item, "Close", resolution="Noise")
    catch_up()

    assert not any(count.number for _, count in every_count(cast.analyst, {}))
    assert not any(count.number for _, count in every_count(cast.supervisor, {"tracker": "LateTrade"}))
    assert numbers(cast.supervisor, "keys", {"tracker": "Other"}) == {"VOD.L": [1, 1, 0, 2, 1.0]}
    assert Resolution.objects.get(false_alarm=True).name == "Noise"
    with refused(404, "unknown_tracker"):
        Scope(Access(cast.analyst), {"tracker": "Other"})


def test_the_page_rest_and_a_download_agree_and_keep_text_as_text(cast):
    with at("03-02T08:00"):
        item, _ = (cast.alert(sym="=1+<b>") for _ in range(2))
    catch_up()
    client, given = signed_in(cast, "auditor"), MARCH | {"tracker": "LateTrade"}

    page = client.get("/reports/", given).text
    (row,) = client.get("/api/v1/reports/keys/", given).json()["rows"]
    sheet = client.get("/reports/keys/download/", given).getvalue().decode("utf-8-sig")

    assert "=1+&lt;b&gt;" in page
    assert "=1+<b>" not in page
    link = unescape(re.search(r'href="([^"]+)"><title>2 Mar: 1 opened', page)[1])
    assert f'data-id="{item}"' in client.get(link).text
    assert row["measures"] == {"alerts": 2, "false_alarm_rate": None}
    assert [each["id"] for each in client.get("/api/v1/items/", row["counts"]["open"]["filter"]).json()["results"]] == [
        item
    ]
    assert [*csv.reader(io.StringIO(sheet))][1] == ["'=1+<b>", "1", "0", "0", "2", ""]


def test_a_bad_period_is_refused_with_its_cause(cast):
    client = signed_in(cast, "analyst")
    for given, saying in (
        ({"from": "soon"}, "from is a date"),
        ({"to": "9999-12-31"}, "to is a date"),
        ({"from": "2026-03-02", "to": "2026-03-01"}, "ends on or after"),
        ({"from": "2020-01-01", "to": "2026-01-01"}, "at most 1,100 days"),
    ):
        for route in ("/reports/", "/api/v1/reports/", "/reports/flow/download/"):
            answer = client.get(route, given)
            assert (answer.status_code, saying in answer.text) == (400, True), (route, given)
    assert client.get("/api/v1/reports/none/").status_code == 404


def test_a_person_can_type_what_the_charts_link_to(cast):
    with at("03-02T08:00"):
        item = cast.alert()
    with at("03-02T13:00"):
        mark_overdue(SYSTEM)
        close(cast, item)
    catch_up()

    for q in (
        'left:"2026-03-01..2026-03-02 after 4h.. in open"',
        "missed:2026-03-02",
        'was_closed:"-9999d by analyst"',
    ):
        assert found(cast.auditor, q=q) == [item], q
    for q in ('left:"2026-03-02 after ..4h in Open"', "missed:2026-03-03", 'was_closed:"2026-03-02 by admin"'):
        assert found(cast.auditor, q=q) == [], q
    for q in ("left:soon", 'missed:"today by analyst"', 'reopened:"today after 1h.."', 'left:""', "left:0001-01-01.."):
        assert ItemFilter.parse({"q": q}).hints, q


def test_a_false_alarm_marked_through_rest_is_listed_and_exported(cast):
    client = signed_in(cast, "admin")
    row = {"tracker": "LateTrade", "queue": "Closed", "resolution": "Duplicate", "false_alarm": True}

    unknown = row | {"resolution": "None"}
    assert client.post("/api/v1/false-alarms/", [row, unknown], "application/json").status_code == 400
    assert not Resolution.objects.filter(false_alarm=True).exists()
    assert client.post("/api/v1/false-alarms/", [row], "application/json").json()["results"] == [row]
    assert client.get("/api/v1/trackers/").json()["results"][0]["queues"][-1]["false_alarms"] == ["Duplicate"]
    assert "Duplicate (counts as a false alarm)" in client.get(reverse("library"), {"tracker": "LateTrade"}).text
    call_command("export_config", stdout=(exported := io.StringIO()))
    assert exported.getvalue().count("false_alarm: true") == 1
