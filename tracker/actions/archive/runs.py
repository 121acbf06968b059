"""Runs of end of day: asking for one, and making one at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Sum

from tracker.access import Access
from tracker.actions.archive.writing import bring_up_to_date
from tracker.actions.configuration import Change
from tracker.actions.system_items import tell_administrators
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.common.errors import Refusal
from tracker.models.archive import ArchivePart, ArchiveRun, EndOfDay

logger = logging.getLogger(__name__)

State = ArchiveRun.State

# Runs that are cut short this often in a row may be what kills their worker.
MOST_INTERRUPTIONS = 3


def save_settings(change: Change, row: EndOfDay) -> None:
    change.save(row)
    _follow_schedule()


def ask_for_run(actor: Actor) -> ArchiveRun:
    """The worker makes it at its next tick."""
    Access(actor).require_administrator()
    return ArchiveRun.objects.filter(state=State.WAITING).first() or ArchiveRun.objects.create(asked_by=actor.name)


def run_now(actor: Actor) -> ArchiveRun:
    """Make a run in this process, after any that is under way."""
    Access(actor).require_administrator()
    with _alone(wait=True):
        _note_interruption()
        return _make(ArchiveRun(asked_by=actor.name))


def tick(actor: Actor) -> None:
    """Make a run that is due, asked for or unfinished. While another is under way, this returns at once."""
    Access(actor).require_administrator()
    _follow_schedule()
    with _alone(wait=False) as alone:
        if not alone:
            return
        _resume(actor)
        run = ArchiveRun.objects.filter(state=State.WAITING).order_by("pk").first()
        if run and _make(run).error:
            _report(run, "failed")


@transaction.atomic
def _follow_schedule() -> None:
    row, _ = EndOfDay.objects.select_for_update().get_or_create()
    due, planned = row.schedule.advance(row.next_run_at, clock.now()) if row.active else (None, None)
    if due:
        ArchiveRun.objects.get_or_create(due_at=due, defaults={"asked_by": Actor.system("schedule").name})
    if planned != row.next_run_at:
        EndOfDay.objects.update(next_run_at=planned)


@contextmanager
def _alone(*, wait: bool) -> Iterator[bool]:
    """The lock is the connection's, so it outlasts a run's transactions, and not its process."""
    if wait:
        sql.run("SELECT pg_advisory_lock(%s)", sql.Lock.END_OF_DAY.value)
    elif not sql.run("SELECT pg_try_advisory_lock(%s)", sql.Lock.END_OF_DAY.value)[0][0]:
        yield False
        return
    try:
        yield True
    finally:
        sql.run("SELECT pg_advisory_unlock(%s)", sql.Lock.END_OF_DAY.value)


def _note_interruption() -> bool:
    """To the holder of the lock, a run that says it is running is dead."""
    return bool(ArchiveRun.objects.filter(state=State.RUNNING).update(state=State.INTERRUPTED))


@transaction.atomic
def _resume(actor: Actor) -> None:
    if not _note_interruption():
        return
    latest = ArchiveRun.objects.exclude(started_at=None).order_by("-started_at", "-pk")[:MOST_INTERRUPTIONS]
    if [run.state for run in latest] == [State.INTERRUPTED] * MOST_INTERRUPTIONS:
        _report(latest[0], f"was interrupted {MOST_INTERRUPTIONS} times in a row")
    else:
        ask_for_run(actor)


def _make(run: ArchiveRun) -> ArchiveRun:
    run.state, run.started_at = State.RUNNING, clock.now()
    run.save()
    try:
        for items in bring_up_to_date():
            run.written += items
            run.save()
    except Exception as error:
        if not isinstance(error, Refusal | OSError):
            logger.exception("End of day failed.")
        run.state, run.error = State.FAILED, (str(error) or type(error).__name__)[:2000]
    else:
        run.state, run.held = State.DONE, ArchivePart.objects.aggregate(held=Sum("items", default=0))["held"]
    run.finished_at = clock.now()
    run.save()
    return run


def _report(run: ArchiveRun, verdict: str) -> None:
    tell_administrators("end of day", "", f"End of day {verdict}. See its runs in the admin.", {"run": run.pk})
