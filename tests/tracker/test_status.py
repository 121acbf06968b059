import os
import time
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from tests.support.cast import SYSTEM
from tests.support.engine import configure
from tests.support.rest import Caller, read
from tests.support.rules import hours_later
from tests.support.server import wait_for
from tests.support.surfaces import signed_in
from tracker.actions import counting, delivering, outbox, pulses, sealing
from tracker.actions.accounts import create_token
from tracker.common import background, schedules, sql
from tracker.common.background import Lanes, Runs
from tracker.live.lag import Lag
from tracker.models.outbox import Delivery
from tracker.models.pulses import Pulse, Sweep

TOKEN = "a-token-for-metrics-alone"


@pytest.fixture
def healthy(cast, settings, monkeypatch):
    settings.METRICS_TOKEN = TOKEN
    for pid, role in enumerate(("web", "worker", "beat")):
        with monkeypatch.context() as patch:
            patch.setattr(os, "getpid", lambda pid=pid: pid)
            pulses.note_alive(role, sockets=2 * (role == "web"))
    pulses.note_sweeps({"tidy": Runs(5, ran_at=time.monotonic())})


def scrape(token):
    return Client().get("/metrics", headers={"Authorization": f"Bearer {token}"})


def figures():
    families = text_string_to_metric_families(scrape(TOKEN).content.decode())
    samples = (sample for family in families for sample in family.samples)
    return {(each.name.removeprefix("action_tracker_"), *sorted(each.labels.values())): each.value for each in samples}


def faults():
    """The checks that fail, on which REST and the metrics agree."""
    status = read(Caller("admin").get("status/"))
    failing = {check["name"] for check in status["checks"] if not check["ok"]}
    assert failing == {key[1] for key, value in figures().items() if key[0] == "check_ok" and not value}
    assert status["ok"] == (not failing)
    return failing


def test_a_system_where_nothing_has_started_is_not_well(cast, settings):
    settings.METRICS_TOKEN = TOKEN
    assert faults() == {"worker", "beat", "schedules"}


@pytest.mark.parametrize("role", ["worker", "beat"])
def test_a_role_fails_once_its_last_process_is_not_heard_from(cast, healthy, role):
    assert faults() == set()
    Pulse.objects.filter(role=role).update(at=F("at") - timedelta(hours=2))
    pulses.forget_the_dead()
    assert (faults(), figures()["processes", role]) == ({role}, 0)
    assert b"None has been" in signed_in(cast, "admin").get("/status/").content
    pulses.note_alive(role)
    pulses.forget_the_dead()
    assert (faults(), Pulse.objects.filter(role=role).count()) == (set(), 1)


def test_a_sweep_is_late_or_failing_until_it_runs_well_again(healthy):
    def state(**runs):
        pulses.note_sweeps({"new": Runs(5, **runs)})
        (sweep,) = read(Caller("admin").get("status/"))["sweeps"]
        return sweep["state"], sweep["error"]

    now = time.monotonic()
    assert state() == ("waiting", "")
    Sweep.objects.update(expected_from=F("expected_from") - timedelta(hours=1))
    assert state() == state(ran_at=now - 200) == ("late", "")
    assert faults() == {"schedules"}
    assert state(failed_at=now - 100, error="KeyError") == ("failing", "KeyError")
    # Another worker, which has run it well and knows of no failure.
    assert state(ran_at=now) == state() == ("ok", "KeyError")
    assert state(ran_at=now, failed_at=now - 1, error="OSError") == ("failing", "OSError")


def test_a_sweep_notes_its_own_failure_and_that_of_its_lanes():
    runs, lanes = Runs(5), Lanes("test", 1)
    with pytest.raises(ZeroDivisionError):
        background._noting(runs, lambda: 1 / 0)()
    assert (runs.ran_at, runs.error) == (None, "ZeroDivisionError")
    background._noting(runs, lambda: lanes.start("key", lambda: {}["secret"]))()
    wait_for(lambda: runs.error == "KeyError", "the lane to fail", seconds=10)
    assert runs.ran_at


def test_lag_is_the_longest_wait_and_grows_while_no_turn_ends(healthy, monkeypatch):
    lag, now = Lag(), 100
    with monkeypatch.context() as patch:
        patch.setattr("tracker.live.lag.time", type("Clock", (), {"monotonic": lambda: now}))
        assert lag.take() == 0
        lag.begin()
        now = 103
        lag.caught_up(102)
        assert [lag.take(), lag.take()] == [3, 1]
        now = 110
        pulses.note_alive("web", sockets=1, lag=lag.take())
        lag.end()
        assert lag.take() == 0
    assert (faults(), figures()["live_lag_seconds",], figures()["live_sockets",]) == ({"live_views"}, 8, 3)


def test_the_outbox_fails_while_a_delivery_is_stuck_or_given_up(cast, healthy):
    outbox.enqueue("nothing", {})
    assert (faults(), figures()["outbox_deliveries", "waiting"]) == (set(), 1)
    with hours_later(1):
        assert faults() == {"outbox"}
        delivering.sweep()
        assert (faults(), figures()["outbox_deliveries", "retrying"]) == (set(), 1)
    Delivery.objects.update(state="failed")
    assert faults() == {"outbox"}


def test_counters_hold_through_counting_and_a_lost_alert_shows(cast, healthy):
    def counters():
        found = figures()
        outcomes = (found["alert_outcomes_total", "LateTrade", each] for each in ("created", "reissued", "rejected"))
        return found["alerts_received_total", "LateTrade"], *outcomes

    cast.send({}, {}, {"severity": "odd"})
    cast.close(cast.alert(sym="Other"))
    assert (counters(), figures()["open_items", "LateTrade"]) == ((4, 0, 0, 0), 1)
    day = schedules.today()
    with hours_later(1):
        for _ in range(2):
            counting.settle()
            assert (counters(), faults()) == ((4, 2, 1, 1), set())
            counting.count_again(cast.admin, day)
        sql.run("SET LOCAL session_replication_role = replica")
        sql.run("DELETE FROM tracker_alert WHERE outcome = 'reissued'")
        sql.run("SET LOCAL session_replication_role = DEFAULT")
        counting.settle()
        assert (faults(), figures()["alerts_unbalanced", "LateTrade"]) == ({"reconciliation"}, 1)


def test_a_silent_feed_and_an_unread_change_show(cast, healthy):
    configure(cast.tracker, max_silence=timedelta(hours=1))
    cast.alert()
    assert (faults(), figures()["follower_backlog_changes", "seals"]) == (set(), 1)
    sealing.seal(SYSTEM)
    with hours_later(2):
        assert (faults(), figures()["follower_backlog_changes", "seals"]) == ({"feeds"}, 0)


def test_the_metrics_token_opens_the_metrics_and_nothing_else(cast, settings):
    admin, analyst = (create_token(SYSTEM, name, "Scrape", read_only=True) for name in ("admin", "analyst"))
    assert [scrape(each).status_code for each in ("", TOKEN, "\xe9", analyst, admin)] == [401, 401, 401, 403, 200]
    settings.METRICS_TOKEN = TOKEN
    assert [scrape(each).status_code for each in ("", TOKEN[:-1], TOKEN)] == [401, 401, 200]
    assert Client().get("/api/v1/status/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401
