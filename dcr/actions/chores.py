"""The worker's to-do list, and whose turn it is."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from enum import IntEnum

from django.db import transaction

from dcr.models import Chore, Settings
from tracker.common import clock, sql

Kind = Chore.Kind
RETRY = timedelta(seconds=2), timedelta(minutes=5)


class Lock(IntEnum):
    """Advisory locks. The first two last for a transaction, and come after the catalog's and before any item."""

    UPLOAD = 0x41544402
    TRACE = 0x41544403
    SUBMIT = 0x41544404
    HUB = 0x41544405


def lock(name: Lock) -> None:
    sql.run("SELECT pg_advisory_xact_lock(%s)", name.value)


@contextmanager
def alone(name: Lock) -> Iterator[bool]:
    """For calls that no two workers may make at once. The lock spans transactions, and dies with its process."""
    (got,) = sql.run("SELECT pg_try_advisory_lock(%s)", name.value)[0]
    try:
        yield got
    finally:
        if got:
            sql.run("SELECT pg_advisory_unlock(%s)", name.value)


def arrange(settings: Settings, owed: Mapping[int, Collection[str]], *, moved: Collection[int] = ()) -> None:
    """Leave these requests exactly these chores. One that has moved stage does not sit out an earlier back-off."""
    now = clock.now()
    pairs = [(pk, kind) for pk, kinds in owed.items() for kind in kinds]
    wanted = sql.array(pk for pk, _ in pairs), sql.array(kind for _, kind in pairs)
    sql.run(
        """DELETE FROM dcr_chore WHERE request_id = ANY(%s::bigint[]) AND (
            (request_id, kind) NOT IN (SELECT * FROM unnest(%s::bigint[], %s::text[]))
            OR kind = 'hub' AND request_id = ANY(%s::bigint[])
        )""",
        sql.array(owed),
        *wanted,
        sql.array(moved),
    )
    if pairs:
        sql.run(
            """INSERT INTO dcr_chore (request_id, kind, due_at)
            SELECT id, kind, CASE kind WHEN 'poll' THEN %s ELSE %s END
            FROM unnest(%s::bigint[], %s::text[]) owed (id, kind) ON CONFLICT DO NOTHING""",
            now + settings.poll_every,
            now,
            *wanted,
        )


def claim(kind: Kind, most: int, waits: tuple[timedelta, timedelta] = RETRY) -> dict[int, int]:
    """The requests whose chore is due, each with the number of this try.

    The next try is booked now, twice as far off as the last, so that a crash or a failure needs no further write.
    """
    now = clock.now()
    rows = sql.run(
        """UPDATE dcr_chore SET tries = tries + 1, due_at = %s + least(%s * 2 ^ least(tries, 20), %s)
        WHERE id = ANY(ARRAY(
            SELECT id FROM dcr_chore WHERE kind = %s AND due_at <= %s ORDER BY due_at LIMIT %s FOR UPDATE SKIP LOCKED
        )) RETURNING request_id, tries""",
        now,
        *waits,
        kind.value,
        now,
        most,
    )
    return dict(sorted(rows))


def postpone(kinds: Collection[Kind], wait: timedelta) -> None:
    """Leave the other side alone for as long as it has asked."""
    until = clock.now() + wait
    free = Chore.objects.filter(kind__in=kinds, due_at__lt=until).select_for_update(skip_locked=True)
    with transaction.atomic():
        Chore.objects.filter(pk__in=free).update(due_at=until)


def hasten(kinds: Collection[Kind]) -> None:
    """Try again now, since what stood in the way may have gone."""
    free = Chore.objects.filter(kind__in=kinds).select_for_update(skip_locked=True)
    with transaction.atomic():
        Chore.objects.filter(pk__in=free).update(due_at=clock.now(), tries=0)


def due() -> set[str]:
    """The kinds of chore that are due, and "trace" if an event is."""
    rows = sql.run(
        """SELECT name FROM unnest(%s::text[]) name
        WHERE (SELECT min(due_at) FROM dcr_chore WHERE kind = name) <= %s
            AND (name <> 'poll' OR EXISTS (SELECT FROM dcr_settings WHERE vendor_url <> ''))
        UNION ALL SELECT 'trace' WHERE (SELECT min(id) FROM dcr_event WHERE outcome = 'stored') IS NOT NULL""",
        sql.array(Kind.values),
        clock.now(),
    )
    return {name for (name,) in rows}
