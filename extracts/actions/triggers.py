"""Firing a trigger: an alert and a waiting request for each entity."""

from collections.abc import Sequence
from datetime import date

from django.db import transaction

from extracts import parameters
from extracts.models import ExtractRequest, Right, Status, Step, TradingEntity, Trigger
from extracts.models.entities import TRIGGERS
from extracts.queries import entities as entity_queries
from tracker.common import clock, schedules
from tracker.common.actor import Actor
from tracker.public.items import Access, catalog, raise_items, reporting_hook_faults


@reporting_hook_faults
@transaction.atomic
def fire(actor: Actor, entities: str, cut_off: str, trigger: Trigger | None = None) -> list[ExtractRequest]:
    """`entities` is like "br, RG", and `cut_off` 0, -1 or yyyymmdd. Without an unsaved `trigger`, it is a button's."""
    codes, day = parameters.entity_codes(entities), parameters.cut_off_date(cut_off, schedules.today())
    access = Access(actor, catalog.hold())
    named = entity_queries.known(access, codes)
    for entity in named:
        access.require(Right.RUN, entity.pk, f"run the extract of {entity}")
    return request_runs(actor, trigger or Trigger(source=Trigger.Source.BUTTON), named, day)


def request_runs(
    actor: Actor, trigger: Trigger, entities: Sequence[TradingEntity], cut_off: date
) -> list[ExtractRequest]:
    """The caller has authorised this, and holds the catalog."""
    trigger.fired_at, trigger.fired_by = clock.now(), actor.name
    trigger.save()
    requests = ExtractRequest.objects.bulk_create(
        ExtractRequest(
            trigger=trigger,
            entity=entity,
            cut_off=cut_off,
            item_id=_alert(trigger, entity, cut_off),
            requested_at=trigger.fired_at,
        )
        for entity in entities
    )
    Step.objects.bulk_create(Step(request=request, status=Status.START, at=trigger.fired_at) for request in requests)
    return requests


def _alert(trigger: Trigger, entity: TradingEntity, cut_off: date) -> int | None:
    # Not the title or message, which may name the trigger's other entities.
    payload = {
        "TradingEntityIds": entity.code,
        "CutOff": cut_off.isoformat().replace("-", ""),
        "source": trigger.source,
        "fired_by": trigger.fired_by,
    }
    alert = {
        "sym": entity.code,
        "alertkey": f"trigger:{trigger.pk}",
        "severity": "info",
        "summary": f"Extract {entity} as at {cut_off}",
        "payload": payload | ({"TID": trigger.tid} if trigger.tid else {}),
    }
    return raise_items(TRIGGERS, entity.pk, [alert])[0].item
