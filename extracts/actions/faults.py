"""Items for what went wrong, which close by themselves once it is mended. The caller holds the entity's lock."""

from collections.abc import Collection
from datetime import date
from typing import Any

from django.db.models import QuerySet

from extracts.models import Fault, TradingEntity
from extracts.models.entities import FAULTS
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.public import Outcome
from tracker.public.items import advance, holding, raise_items

EXTRACTS = Actor.system("extracts")


def report(entity: TradingEntity, kind: str, day: date, summary: str, *, once: str = "", **facts: Any) -> None:
    """One item stands for an entity, kind and day. What has been reported with the same `once` is not again."""
    alert = {
        "sym": entity.code,
        "alertkey": f"{kind}:{day}",
        "severity": "high",
        "summary": summary,
        "payload": {"trading_entity": entity.code, **facts},
        "id": once and f"{entity.pk}:{kind}:{day}:{once}",
    }
    (result,) = raise_items(FAULTS, entity.pk, [alert])
    if result.item and result.outcome != Outcome.RESENT:
        Fault.objects.update_or_create(
            entity=entity, kind=kind, day=day, mended_at=None, defaults={"item_id": result.item}
        )


def standing(entity: TradingEntity, kind: str) -> QuerySet[Fault]:
    return Fault.objects.filter(entity=entity, kind=kind, mended_at=None)


def mend(faults: Collection[Fault], comment: str) -> None:
    for fault in faults:
        close(fault.item_id, "Mended", comment)
    Fault.objects.filter(pk__in=[fault.pk for fault in faults]).update(mended_at=clock.now())


def close(item_id: int, resolution: str, comment: str) -> None:
    """Unless someone has closed it already."""
    with holding(EXTRACTS, [item_id]) as works:
        if works[item_id].item.is_open:
            advance(works[item_id], "closed", resolution=resolution, comment=comment)
