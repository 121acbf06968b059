"""For each entity and date, its snapshot and how its last run went."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from extracts.models import ExtractRequest, Snapshot, TradingEntity
from extracts.queries import runs, snapshots
from tracker.public.items import Access


class Day(NamedTuple):
    day: date
    snapshot: Snapshot | None
    request: ExtractRequest | None


def grid(access: Access, entities: Sequence[TradingEntity], days: Sequence[date]) -> dict[TradingEntity, list[Day]]:
    within = {"entity__in": entities, "cut_off__range": (days[0], days[-1])}
    made = {(each.entity_id, each.cut_off): each for each in snapshots.current(access).filter(**within)}
    requests = runs.requests(access).prefetch_related(None).select_related(None).filter(**within)
    newest = requests.order_by("entity_id", "cut_off", "-pk").distinct("entity_id", "cut_off")
    asked = {(each.entity_id, each.cut_off): each for each in newest}
    return {
        entity: [Day(day, made.get((entity.pk, day)), asked.get((entity.pk, day))) for day in days]
        for entity in entities
    }
