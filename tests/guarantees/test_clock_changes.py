"""A TTL is elapsed time, and a set time of day comes once, whatever the business zone's clocks do."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.cast import SYSTEM
from tests.support.engine import configure, queue
from tracker.actions.overdue import mark_overdue
from tracker.common.clock import unsafe_fixed_at
from tracker.common.schedules import Cron

ZONE = "America/New_York"


def local(text, fold=0):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE), fold=fold)


@pytest.mark.parametrize(
    ("hours", "entered", "not_yet", "due"),
    [
        pytest.param(4, local("2026-03-08 00:30"), local("2026-03-08 05:29"), local("2026-03-08 05:30"), id="skipped"),
        pytest.param(4, local("2026-11-01 00:30"), local("2026-11-01 03:29"), local("2026-11-01 03:30"), id="repeated"),
        pytest.param(
            1, local("2026-11-01 01:30"), local("2026-11-01 01:59"), local("2026-11-01 01:30", fold=1), id="same time"
        ),
        pytest.param(24, local("2026-03-07 12:00"), local("2026-03-08 12:59"), local("2026-03-08 13:00"), id="a day"),
    ],
)
def test_an_item_falls_overdue_once_and_on_time_across_a_clock_change(cast, settings, hours, entered, not_yet, due):
    settings.TIME_ZONE = ZONE
    configure(queue("Open"), ttl=timedelta(hours=hours))
    with unsafe_fixed_at(entered):
        cast.alert()
    marked = []
    for moment in (not_yet, due, due + timedelta(hours=1)):
        with unsafe_fixed_at(moment):
            marked.append(mark_overdue(SYSTEM))
    assert marked == [0, 1, 0]


@pytest.mark.parametrize(
    ("rate", "after", "due"),
    [
        pytest.param("30 2 * * *", local("2026-03-08 01:00"), local("2026-03-08 03:00"), id="skipped"),
        pytest.param("30 1 * * *", local("2026-11-01 01:30"), local("2026-11-02 01:30"), id="not twice"),
        pytest.param("30 1 * * *", local("2026-11-01 01:10", fold=1), local("2026-11-02 01:30"), id="not backwards"),
        pytest.param("*/20 * * * * *", local("2026-11-01 01:59:40"), local("2026-11-01 01:00", fold=1), id="a rate"),
    ],
)
def test_a_cron_schedule_across_a_clock_change(rate, after, due):
    assert Cron(rate, ZoneInfo(ZONE)).next_after(after.astimezone(UTC)).timestamp() == due.timestamp()
