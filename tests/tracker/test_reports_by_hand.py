"""Every figure of every report, worked out again from a diary that reads neither history nor tallies."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import configure, found
from tests.support.surfaces import signed_in
from tracker.actions.assignment import assign
from tracker.actions.configuration.rules import FalseAlarm, set_false_alarms
from tracker.actions.overdue import mark_overdue
from tracker.actions.preferences import choose_zone
from tracker.actions.snoozing import snooze
from tracker.actions.tallying import catch_up
from tracker.actions.transitions import make_transition
from tracker.common.clock import unsafe_fixed_at
from tracker.configfile import apply_files
from tracker.models import Item

pytestmark = pytest.mark.long

PRICES = """
trackers:
  - name: Prices
    reissues: true
    grants: {work: [supervisors], raise: [feeds]}
    queues:
      - {name: Open, state: initial, ttl: 1h}
      - {name: Closed, state: final, resolutions: [Resolved, Raised in Error], reopen: initial}
    transitions: [{name: Close, from: Open, to: Closed}]
    reopen: {groups: [supervisors]}
"""
BANDS = {1: "..1h", 4: "1h..4h", 24: "4h..1d", 168: "1d..7d", 720: "7d..30d", 10**6: "30d.."}
AGES = dict(
    zip(BANDS.values(), ["Under 1h", "1h to 4h", "4h to 1d", "1d to 7d", "7d to 30d", "30d or more"], strict=True)
)


class Event(NamedTuple):
    what: str
    item: Item
    at: datetime
    queue: str = ""
    lasted: timedelta = timedelta()
    by: str = ""


class Diary:
    """Compares the items before and after each step."""

    def __init__(self):
        self.events, self.items, self._entered, self._began = [], {}, {}, {}

    def note(self, now, by=""):
        for item in Item.objects.select_related("tracker", "queue", "resolution", "assignee_user", "assignee_group"):
            was, self.items[item.pk] = self.items.get(item.pk), item
            happened = [("alerted",)] * (item.issue_count - (was.issue_count if was else 0))
            if not was:
                happened.append(("opened",))
            elif item.is_open and not was.is_open:
                happened.append(("reopened",))
            elif item.queue != was.queue:
                happened.append(("left", was.queue.name, now - self._entered[item.pk]))
                happened += [] if item.is_open else [("closed", "", now - self._began[item.pk], by)]
            elif item.overdue and not was.overdue:
                happened.append(("missed", item.queue.name))
            if not was or item.queue != was.queue:
                self._entered[item.pk] = now
            if not was or not was.is_open:
                self._began[item.pk] = now
            self.events += [Event(what, item, now, *more) for what, *more in happened]


def live_through(cast, diary):
    """The weeks in which America's clocks and then Europe's go forward."""
    dice, now = Random(11), datetime(2026, 2, 20, tzinfo=UTC)
    for step in range(400):
        now += timedelta(seconds=dice.choice([1, 900, 900, 3599, 3600, 3600, 14_400, 50_000]))
        with unsafe_fixed_at(now):
            item, roll, by = dice.choice([None, *diary.items.values()]), dice.random(), "supervisor"
            if step == 250:
                configure(cast.tracker, persist_reissues=True)
            elif not item or roll < 0.3:
                cast.alert(tracker=dice.choice(["LateTrade", "Prices"]), sym=dice.choice("AaBCDE"), alertkey="k")
            elif roll < 0.4:
                mark_overdue(SYSTEM)
            elif not item.is_open:
                make_transition(cast.supervisor, item.pk, "Reopen")
            elif roll < 0.52:
                group = "supervisors" if item.tracker.name == "Prices" else "analysts"
                assign(cast.supervisor, item.pk, **dice.choice([{"user": by}, {"group": group}, {}]))
            elif roll < 0.58 and item.queue.name != "Escalated":
                snooze(cast.supervisor, item.pk, until=now + timedelta(days=20))
            elif item.queue.name == "Escalated":
                make_transition(cast.supervisor, item.pk, "Return", comment="Look at it again.")
            elif (item.tracker.name, item.queue.name) == ("LateTrade", "Open"):
                make_transition(cast.analyst, item.pk, "Investigate")
            elif item.tracker.name == "LateTrade" and roll < 0.7:
                make_transition(cast.analyst, item.pk, "Escalate")
            else:
                by = dice.choice(["analyst", by]) if item.tracker.name == "LateTrade" else by
                verdict = dice.choice(["Resolved", "Raised in Error"])
                make_transition(getattr(cast, by), item.pk, "Close", comment="Looked at it.", resolution=verdict)
            diary.note(now, by)
            if dice.random() < 0.1:
                catch_up()
    return now.replace(minute=0, second=0) + timedelta(hours=1)


def band(duration):
    return next(name for hours, name in BANDS.items() if duration < timedelta(hours=hours))


def key_of(item):
    return f"{item.tracker.label} · {item.sym} {item.alertkey}"


def expected(diary, trackers, zone, first, last, now):
    """The items of each count that has any, and the measures."""
    counts, durations, alerts = defaultdict(set), defaultdict(list), Counter()
    for what, item, at, queue, lasted, by in diary.events:
        local, label = at.astimezone(zone), item.tracker.label
        if item.tracker.name not in trackers or not first <= local.date() <= last:
            continue
        bar = local.replace(minute=0, second=0) if first == last else datetime.combine(local, time(), zone)
        flow = [("flow", bar.astimezone(UTC), what), ("totals", "", what)]
        cells = {
            "opened": flow,
            "reopened": flow,
            "closed": [*flow, ("closed-by", by, what), ("time-to-close", label, band(lasted))],
            "left": [("time-in-queue", f"{label} · {queue}", band(lasted))],
            "missed": [("totals", "", what), ("ttl-misses", f"{label} · {queue}", what)],
            "alerted": [],
        }[what]
        for cell in cells:
            counts[cell].add(item.pk)
        if what in ("closed", "left"):
            durations[cells[-1][:2]].append(lasted.total_seconds())
        alerts[key_of(item)] += what == "alerted"
    for item in diary.items.values():
        if item.tracker.name in trackers and item.is_open:
            # An item that is exactly an hour old is still in the band below.
            age = AGES[band(now - item.opened_at - timedelta(microseconds=1))]
            holder = str(item.assignee_user or item.assignee_group or "Unassigned")
            for cell in ("totals", "", "open"), ("backlog", age, "open"), ("workload", holder, "open"):
                counts[cell].add(item.pk)
        if alerts[key_of(item)] > 1 and (item.is_open or first <= item.closed_at.astimezone(zone).date() <= last):
            verdict = "open" if item.is_open else "false_alarms" if item.resolution.false_alarm else "closed_otherwise"
            counts["keys", key_of(item), verdict].add(item.pk)
    measures = {(*row, "mean_seconds"): round(sum(each) / len(each)) for row, each in durations.items()}
    for key, number in alerts.items():
        false, other = (len(counts.get(("keys", key, each), ())) for each in ("false_alarms", "closed_otherwise"))
        rate = round(false / (false + other), 4) if false + other and key.startswith("Late") else None
        measures |= {("keys", key, "alerts"): number, ("keys", key, "false_alarm_rate"): rate} if number > 1 else {}
    return counts | measures


def reported(cast, role, first, last):
    answer = signed_in(cast, role).get("/api/v1/reports/", {"from": first, "to": last}).json()
    rows = [(report["name"], row) for report in answer["reports"] for row in report["rows"]]
    counts, measures = {}, {}
    for name, row in [*rows, ("totals", {"starts": None, "label": "", "counts": answer["totals"], "measures": {}})]:
        place = name, datetime.fromisoformat(row["starts"]) if row["starts"] else row["label"]
        measures |= {(*place, each): value for each, value in row["measures"].items() if each != "ttl_seconds"}
        for column, count in row["counts"].items():
            opened = found(getattr(cast, role), **count["filter"])
            assert len(opened) == count["count"], (place, column)
            counts |= {(*place, column): set(opened)} if opened else {}
    return counts | measures


def test_every_figure_and_the_items_behind_it_are_those_of_the_diary(cast, tmp_path):
    (file := tmp_path / "prices.yaml").write_text(PRICES)
    apply_files(SYSTEM, [file])
    set_false_alarms(SYSTEM, [FalseAlarm("LateTrade", "Closed", "Raised in Error", false_alarm=True)])
    now = live_through(cast, diary := Diary())
    assert now > datetime(2026, 3, 30, tzinfo=UTC)
    assert min(Counter(each.what for each in diary.events).values()) > 10

    with unsafe_fixed_at(now):
        catch_up()
        for role, trackers, zone, first, last in [
            ("supervisor", {"LateTrade", "Prices"}, "Europe/London", date(2026, 2, 20), date(2026, 4, 4)),
            ("supervisor", {"LateTrade", "Prices"}, "Europe/London", date(2026, 3, 29), date(2026, 3, 29)),
            ("supervisor", {"LateTrade", "Prices"}, "America/New_York", date(2026, 3, 8), date(2026, 3, 8)),
            ("analyst", {"LateTrade"}, "America/New_York", date(2026, 3, 5), date(2026, 3, 12)),
            ("auditor", {"LateTrade"}, "Asia/Kathmandu", date(2026, 3, 14), date(2026, 3, 31)),
        ]:
            choose_zone(getattr(cast, role), zone)
            wanted = expected(diary, trackers, ZoneInfo(zone), first, last, now)
            assert reported(cast, role, first, last) == wanted, (role, zone, first)
