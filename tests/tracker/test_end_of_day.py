"""When end of day runs, and how it is set."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml
from django.core.management import call_command
from django.urls import reverse

from tests.support import racing
from tests.support.cast import SYSTEM
from tests.support.engine import found, refused
from tracker.actions import archive
from tracker.actions.archive import runs
from tracker.actions.configuration import changing
from tracker.common.clock import unsafe_fixed_at
from tracker.common.errors import Invalid
from tracker.common.schedules import Daily
from tracker.configfile import apply_files, export
from tracker.models.archive import ArchiveRun, EndOfDay
from tracker.tasks.archive import end_of_day

NEW_YORK = "America/New_York"


@pytest.fixture(autouse=True)
def root(settings, tmp_path):
    settings.ARCHIVE_ROOT, settings.TIME_ZONE = tmp_path / "archive", "UTC"
    return settings.ARCHIVE_ROOT


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def tick(at):
    with unsafe_fixed_at(utc(at)):
        end_of_day()


def schedule(now, **values):
    row = EndOfDay.current()
    vars(row).update(values)
    with unsafe_fixed_at(utc(now)), changing(SYSTEM) as change:
        archive.save_settings(change, row)


def states():
    return list(ArchiveRun.objects.order_by("pk").values_list("state", flat=True))


@pytest.mark.parametrize(
    ("zone", "at", "expected"),
    [
        (NEW_YORK, time(2, 30), ["2026-03-07 07:30", "2026-03-08 07:30", "2026-03-09 06:30"]),
        (NEW_YORK, time(1, 30), ["2026-10-31 05:30", "2026-11-01 05:30", "2026-11-02 06:30"]),
        ("America/Nuuk", time(23, 30), ["2026-03-28 01:30", "2026-03-29 01:30", "2026-03-30 00:30"]),
        ("Pacific/Apia", time(12), ["2011-12-29 22:00", "2011-12-30 22:00", "2011-12-31 22:00"]),
    ],
    ids=["skipped hour", "repeated hour", "skipped past midnight", "skipped day"],
)
def test_a_daily_time_falls_due_once_a_day_across_a_clock_change(zone, at, expected):
    daily, times = Daily(at, ZoneInfo(zone)), [utc(each) for each in expected]
    now, planned, ran = times[0] - timedelta(hours=1), None, []
    while (now := now + timedelta(minutes=10)) <= times[-1]:
        assert daily.next_after(now - timedelta(seconds=1)) == min(each for each in times if each >= now)
        due, planned = daily.advance(planned, now)
        ran += [now] if due else []
    assert ran == times


def test_it_runs_at_its_time_and_once_after_downtime(cast):
    cast.close(cast.alert())
    schedule("2026-06-01 12:00", at=time(18, 30), time_zone=NEW_YORK)
    tick("2026-06-01 22:29")
    assert states() == []
    for at in ("2026-06-01 22:30", "2026-06-01 22:29", "2026-06-01 22:31", "2026-06-09 08:00", "2026-06-09 08:01"):
        tick(at)
    assert list(ArchiveRun.objects.order_by("pk").values_list("due_at", "state", "held")) == [
        (utc("2026-06-01 22:30"), "done", 1),
        (utc("2026-06-02 22:30"), "done", 1),
    ]
    assert EndOfDay.current().next_run_at == utc("2026-06-09 22:30")


def test_by_default_it_runs_at_the_business_zones_midnight_unless_it_is_turned_off(cast, settings):
    tick("2026-06-01 12:00")
    assert EndOfDay.current().next_run_at == utc("2026-06-02 00:00")
    settings.TIME_ZONE = "Asia/Tokyo"
    tick("2026-06-01 12:01")
    assert EndOfDay.current().next_run_at == utc("2026-06-01 15:00")
    schedule("2026-06-01 12:02", active=False)
    tick("2026-06-03 12:00")
    assert (states(), EndOfDay.current().next_run_at) == ([], None)


def test_two_schedulers_make_one_run(committed_cast):
    tick("2026-06-01 12:00")
    assert racing.together(4, lambda: tick("2026-06-02 00:00")) == [None] * 4
    assert states() == ["done"]


def test_during_a_run_a_tick_returns_at_once_and_the_command_waits(committed_cast):
    archive.ask_for_run(SYSTEM)
    with runs._alone(wait=True):
        assert racing.finish([racing.start(end_of_day)]) == [None]
        command = racing.start(lambda: archive.run_now(SYSTEM).state)
        racing.wait_until(racing.waiting_for_locks)
        assert states() == ["waiting"]
    assert racing.finish([command]) == ["done"]


def test_a_failing_run_raises_a_system_item_and_fails_the_command(cast, root):
    root.write_text("A file is in the way.")
    tick("2026-06-01 12:00")
    tick("2026-06-02 00:00")
    (item,) = found(cast.admin, tracker="System")
    assert cast.item(item).summary.startswith("End of day failed.")
    assert str(root) in ArchiveRun.objects.get(state="failed").error
    with refused(503, "unavailable", str(root)):
        call_command("end_of_day")


def test_an_interrupted_run_is_taken_up_again_but_not_for_ever(cast, monkeypatch):
    def die():
        raise SystemExit

    def interrupt(times):
        archive.ask_for_run(SYSTEM)
        with monkeypatch.context() as patch:
            patch.setattr(runs, "bring_up_to_date", die)
            for _ in range(times):
                with pytest.raises(SystemExit):
                    tick("2026-06-01 12:00")
        tick("2026-06-01 12:00")

    interrupt(2)
    assert (states(), found(cast.admin, tracker="System")) == (["interrupted", "interrupted", "done"], [])
    interrupt(3)
    assert states()[3:] == ["interrupted"] * 3
    assert len(found(cast.admin, tracker="System")) == 1


def test_only_an_administrator_starts_a_run(cast):
    for action in (archive.ask_for_run, archive.run_now, archive.tick):
        with refused(403, "forbidden"):
            action(cast.supervisor)


@pytest.fixture
def apply(db, tmp_path):
    def apply(text, **options):
        (file := tmp_path / "desk.yaml").write_text(text)
        return apply_files(SYSTEM, [file], **options)

    return apply


def test_the_settings_are_applied_and_exported(apply):
    assert "end_of_day" not in export(SYSTEM)
    text = "end_of_day: {at: 18:30, time_zone: Europe/London, partition_by: closed}"
    assert apply(text, dry_run=True)
    assert not EndOfDay.objects.exists()
    with unsafe_fixed_at(utc("2026-06-01 12:00")):
        assert "18:30" in "".join(apply(text))
        assert EndOfDay.current().next_run_at == utc("2026-06-01 17:30")
    assert apply(text) == apply(export(SYSTEM)) == []
    apply("end_of_day: {active: false}")
    exported = yaml.safe_load(export(SYSTEM))["end_of_day"]
    assert exported == {"at": "18:30", "time_zone": "Europe/London", "partition_by": "closed", "active": False}


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("at: 25:00", "a time of day"),
        ("time_zone: London", "no time zone 'London'"),
        ("partition_by: month", "one of opened, closed"),
        ("partition: closed", "'partition_by'"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(apply, line, saying):
    with pytest.raises(Invalid, match=rf"desk\.yaml\D+3\b.*{saying}"):
        apply(f"end_of_day:\n  active: true\n  {line}")
    assert not EndOfDay.objects.exists()


def test_the_admin_changes_the_settings_and_asks_for_a_run(cast, client):
    client.force_login(cast.user("admin"))
    page = client.get(reverse("admin:tracker_endofday_changelist")).url
    assert 'value="00:00"' in client.get(page).text
    form = {"active": "on", "at": "18:30", "partition_by": "closed"}
    assert "no time zone" in client.post(page, form | {"time_zone": "London"}).text
    assert client.post(page, form | {"time_zone": "Asia/Tokyo"}).status_code == 302
    row = EndOfDay.objects.get()
    assert (row.partition_by, row.next_run_at.time()) == ("closed", time(9, 30))

    ask = reverse("admin:tracker_archiverun_ask")
    assert ask in client.get(reverse("admin:tracker_archiverun_changelist")).text
    assert client.get(ask).status_code == 405
    client.post(ask)
    assert "The next run is due" in client.post(ask, follow=True).text
    assert states() == ["waiting"]
    end_of_day()
    assert list(ArchiveRun.objects.values_list("asked_by", "state")) == [("admin", "done")]
