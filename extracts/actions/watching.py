"""Noticing what has not happened: runs that do not end, and data or extracts that do not come."""

from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Coalesce

from extracts.actions import faults, locks
from extracts.models import ExtractRequest, Fault, Heartbeat, TradingEntity
from extracts.queries import due
from extracts.queries.health import BEAT_EVERY, STUCK_AFTER
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.common.schedules import today, zone_named
from tracker.public.items import Access


def beat(part: Heartbeat.Part) -> None:
    sql.run(
        "INSERT INTO extracts_heartbeat AS beat SELECT %s::text, %s::timestamptz "
        "WHERE NOT EXISTS (SELECT FROM extracts_heartbeat WHERE part = %s AND at > %s) "
        "ON CONFLICT (part) DO UPDATE SET at = excluded.at",
        part.value,
        now := clock.now(),
        part.value,
        now - BEAT_EVERY,
        prepare=True,
    )


def report_stuck(actor: Actor) -> None:
    unfinished = ExtractRequest.objects.filter(finished_at=None).select_related("entity")
    stuck = unfinished.alias(since=Coalesce("started_at", "requested_at")).filter(since__lt=clock.now() - STUCK_AFTER)
    for request_id, entity_id in stuck.values_list("pk", "entity"):
        with transaction.atomic():
            Access(actor).require_administrator()
            locks.entity(entity_id)
            if request := stuck.filter(pk=request_id).first():
                _report_stuck(request)


def _report_stuck(request: ExtractRequest) -> None:
    where = f"is at {request.status}" if request.started_at else "has not been taken by a listener"
    summary = (
        f"The extract of {request.entity} as at {request.cut_off} is stuck: "
        f"after {STUCK_AFTER // timedelta(minutes=1)} minutes, request {request.pk} {where}."
    )
    facts = {"cut_off": request.cut_off, "request": request.pk}
    faults.report(request.entity, Fault.Kind.RUN, request.cut_off, summary, once=f"stuck {request.pk}", **facts)


def report_late(actor: Actor) -> None:
    now, day = clock.now(), today()
    for entity in TradingEntity.objects.exclude(data_due=None, extract_due=None).select_related("calendar"):
        for kind, noun, at, has_come in (
            (Fault.Kind.DATA_LATE, "trading data", entity.data_due, due.has_data),
            (Fault.Kind.EXTRACT_LATE, "extract", entity.extract_due, due.has_extract),
        ):
            if due.is_past(entity, at, now) and not entity.faults.filter(kind=kind, day=day).exists():
                with transaction.atomic():
                    Access(actor).require_administrator()
                    locks.entity(entity.pk)
                    if not has_come(entity, day):
                        summary = f"The {noun} of {entity} is late: it was due by {at:%H:%M} on {day} ({zone_named()})."
                        faults.report(entity, kind, day, summary, once="late", due=f"{day} {at:%H:%M}")
