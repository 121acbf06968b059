from datetime import UTC, datetime

import pytest
from django.db import DataError, connection

pytestmark = pytest.mark.django_db


def read(text):
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::timestamptz, ARRAY[%s::timestamptz]", [text, text])
        return cursor.fetchone()


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("2026-07-01 09:30+02", (2026, 7, 1, 7, 30)),
        ("0001-01-01 00:00:00.12Z", (1, 1, 1, 0, 0, 0, 120_000)),
        ("9999-12-31 23:59:59.999999Z", (9999, 12, 31, 23, 59, 59, 999_999)),
    ],
)
def test_a_time_is_read_exactly_and_in_utc(text, parts):
    moment, (listed,) = read(text)
    assert (moment, moment.tzinfo, listed) == (datetime(*parts, tzinfo=UTC), UTC, moment)


@pytest.mark.parametrize("text", ["infinity", "10000-01-01", "0044-03-15 BC"])
def test_a_time_that_python_cannot_hold_is_a_database_error(text):
    with pytest.raises(DataError, match="out of range"):
        read(text)
