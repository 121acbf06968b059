"""Saving schedules, and firing those whose time has come."""

import logging
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta

from django.db import transaction

from extracts.actions import faults, locks
from extracts.actions.triggers import request_runs
from extracts.models import Fault, Schedule, Snapshot, TradingEntity, Trigger
from extracts.parameters import cut_off_date
from extracts.queries.due import start_of
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.schedules import zone_named
from tracker.public.config import Change, Misconfigured
from tracker.public.items import Access, catalog, reporting_hook_faults

logger = logging.getLogger(__name__)

MISSED_AFTER = timedelta(minutes=5)
MOST_DAYS_MISSED = 31


def save_schedule(change: Change, schedule: Schedule, entities: Collection[TradingEntity] | None) -> None:
    """`entities` is None to leave them as they are."""
    timing = "cron", "time_zone", "active"
    before = Schedule.objects.filter(pk=schedule.pk).values_list(*timing).first()
    change.save(schedule)
    if entities is not None:
        schedule.entities.set(entities)
    if not schedule.entities.exists():
        raise Misconfigured(f"The schedule {schedule.name!r} needs at least one entity.", schedule, field="entities")
    if before != tuple(getattr(schedule, name) for name in timing):
        planned = schedule.times.next_after(clock.now()) if schedule.active else None
        Schedule.objects.filter(pk=schedule.pk).update(next_run_at=planned)


def fire_due(actor: Actor) -> None:
    for schedule_id in Schedule.objects.filter(next_run_at__lte=clock.now()).values_list("pk", flat=True):
        try:
            _fire(actor, schedule_id)
        except Exception:
            logger.exception("Extract schedule %s could not be fired, and will be tried again", schedule_id)


@reporting_hook_faults
@transaction.atomic
def _fire(actor: Actor, schedule_id: int) -> None:
    Access(actor, catalog.hold()).require_administrator()
    now = clock.now()
    schedule = Schedule.objects.select_for_update(no_key=True).filter(pk=schedule_id, next_run_at__lte=now).first()
    if schedule is None:
        return
    entities = list(schedule.entities.all())
    # All before any item, in the order in which a load takes them.
    for entity in entities:
        locks.entity(entity.pk)
    dues = list(_first_of_each_day(schedule, now))[-MOST_DAYS_MISSED:]
    for due_at in dues:
        # From the time that it was due, so that running late gives the same date.
        cut_off, missed = cut_off_date(schedule.cut_off, _day_of(due_at)), now - due_at > MISSED_AFTER
        if missed:
            for entity in entities:
                _report_missed(schedule, entity, due_at, cut_off)
        if due_at == dues[-1] or not missed:
            trigger = Trigger(source=Trigger.Source.SCHEDULE, schedule=schedule, due_at=due_at, title=schedule.name)
            request_runs(actor, trigger, entities, cut_off)
    Schedule.objects.filter(pk=schedule.pk).update(next_run_at=schedule.times.next_after(now))


def _first_of_each_day(schedule: Schedule, now: datetime) -> Iterator[datetime]:
    """Of the due times that have come. A day's others have the same cut-off."""
    due_at = schedule.next_run_at
    while due_at and due_at <= now:
        yield due_at
        due_at = schedule.times.next_after(start_of(_day_of(due_at) + timedelta(days=1)) - timedelta(seconds=1))


def _day_of(moment: datetime) -> date:
    return moment.astimezone(zone_named()).date()


def _report_missed(schedule: Schedule, entity: TradingEntity, due_at: datetime, cut_off: date) -> None:
    if not entity.snapshots.filter(Snapshot.CURRENT, cut_off=cut_off, extracted_at__gte=due_at).exists():
        when = f"{due_at.astimezone(schedule.times.zone):%Y-%m-%d %H:%M %Z}"
        summary = f"The extract of {entity} as at {cut_off} was missed: it was due at {when}."
        faults.report(entity, Fault.Kind.RUN, cut_off, summary, cut_off=cut_off, due_at=due_at)
