from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.business_hours import DAYS, calendar_faults, go_back
from tracker.models import Calendar

LONDON = ZoneInfo("Europe/London")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=LONDON).astimezone(UTC)


@pytest.mark.parametrize(
    ("values", "now", "hours", "expected"),
    [
        ({}, "2027-01-11 12:00", 4, "2027-01-08 16:00"),
        ({}, "2027-01-10 12:00", 8, "2027-01-08 09:00"),
        ({"holidays": "2027-01-08"}, "2027-01-11 12:00", 4, "2027-01-07 16:00"),
        ({"public_holidays": "GB-ENG"}, "2027-03-30 10:00", 2, "2027-03-25 16:00"),
        ({"public_holidays": "GB-SCT"}, "2027-03-30 10:00", 2, "2027-03-29 16:00"),
        ({"public_holidays": "NYSE"}, "2027-01-19 10:00", 2, "2027-01-15 16:00"),
        ({"opens": time(22), "closes": time(6)}, "2027-01-11 23:00", 2, "2027-01-09 05:00"),
        ({"opens": time(0), "closes": time(0), "days": "sun"}, "2027-03-29 12:00", 23, "2027-03-28 00:00"),
        ({"opens": time(0), "closes": time(0), "days": "sun"}, "2027-11-01 12:00", 25, "2027-10-31 00:00"),
    ],
)
def test_only_business_hours_count(values, now, hours, expected):
    assert go_back(Calendar(time_zone="Europe/London", **values), at(now), timedelta(hours=hours)) == at(expected)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["2027-03-27", "2027-10-30"]),
    *[st.sampled_from([0, 3, 9, 17, 22])] * 2,
    st.sets(st.sampled_from(DAYS), min_size=1),
    *[st.integers(1, 72)] * 2,
)
def test_it_agrees_with_counting_hour_by_hour_over_clock_changes(day, opens, closes, days, later, hours):
    def is_open(moment):
        local = moment.astimezone(LONDON)
        shift = local - timedelta(days=local.hour < opens)
        return DAYS[shift.weekday()] in days and (local.hour - opens) % 24 < ((closes - opens) % 24 or 24)

    now = expected = at(day) + timedelta(hours=later)
    left = hours
    while left:
        expected -= timedelta(hours=1)
        left -= is_open(expected)
    calendar = Calendar(time_zone="Europe/London", opens=time(opens), closes=time(closes), days=" ".join(days))
    assert go_back(calendar, now, timedelta(hours=hours)) == expected


def test_a_length_that_would_take_centuries_has_no_beginning():
    assert go_back(Calendar(days="mon"), at("2027-01-11"), timedelta(days=99_999)) is None


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("time_zone", "Europe"),
        ("days", ""),
        ("days", "mon funday"),
        ("public_holidays", "HolidayBase"),
        ("public_holidays", "GB-XYZ"),
        ("holidays", "2027-02-30"),
    ],
)
def test_a_calendars_values_are_checked(field, value):
    assert list(calendar_faults(Calendar(**{field: value}))) == [field]
