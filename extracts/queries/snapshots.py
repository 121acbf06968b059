"""Which snapshots someone reads. Their rows are found by snapshot and position, and never change."""

from collections.abc import Collection, Sequence
from datetime import date

from django.db.models import Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Collate

from extracts.models import Snapshot, TradingEntity
from extracts.models.snapshots import READABLE_FOR
from extracts.queries import entities
from tracker.common import clock
from tracker.common.errors import NotFound, Refusal
from tracker.public.items import Access


class Expired(Refusal):
    status = 410
    code = "snapshot_expired"


def current(access: Access) -> QuerySet[Snapshot]:
    """One for each visible entity and extracted date."""
    return _visible(access).filter(Snapshot.CURRENT)


def at(access: Access, codes: Sequence[str], cut_off: date, *, only_actual: bool = False) -> list[Snapshot]:
    """Each named entity's snapshot for the date, in the order of their codes. It is all of them, or a 404."""
    named = entities.named(access, codes)
    wanted = Snapshot.actual() if only_actual else Snapshot.CURRENT
    found = list(_visible(access).filter(wanted, entity__in=named, cut_off=cut_off))
    having = {snapshot.entity_id for snapshot in found}
    if lacking := [entity for entity in named if entity.pk not in having]:
        raise NotFound(" ".join(_say_lacking(lacking, cut_off)), code="not_extracted")
    return found


def latest(access: Access) -> list[Snapshot]:
    """For each visible entity that has any, its latest actual snapshot, in the order of their codes."""
    newest = Snapshot.objects.filter(Snapshot.actual(), entity=OuterRef("pk")).order_by("-cut_off").values("pk")[:1]
    return list(_visible(access).filter(pk__in=entities.visible(access).values(newest=Subquery(newest))))


def pinned(access: Access, ids: Collection[int]) -> list[Snapshot]:
    """The very snapshots that a reader began with, current or lately replaced, in the order of their codes."""
    readable = Q(replaced_at=None) | Q(replaced_at__gt=clock.now() - READABLE_FOR)
    found = list(_visible(access).filter(readable, pk__in=ids, extracted_at__isnull=False))
    if len(found) < len(set(ids)):
        raise Expired("These rows have been replaced by a later run, or you may no longer see them. Start again.")
    return found


def begun_with(access: Access, current: Snapshot, pin: int) -> Snapshot:
    """The snapshot of the same entity and date that a reader began with."""
    (found,) = pinned(access, [pin])
    if (found.entity_id, found.cut_off) != (current.entity_id, current.cut_off):
        raise NotFound(f"Snapshot {pin} is not one of {current}.")
    return found


def _visible(access: Access) -> QuerySet[Snapshot]:
    seen = Snapshot.objects.filter(entity__in=access.visible(TradingEntity))
    return seen.select_related("entity").order_by(Collate("entity__code", "C"), "cut_off")


def _say_lacking(lacking: list[TradingEntity], cut_off: date) -> list[str]:
    extracted = Snapshot.objects.filter(Snapshot.actual(), entity__in=lacking)
    last = dict(extracted.values_list("entity").annotate(Max("cut_off")))
    return [
        f"{entity} has no extract for {_spelt(cut_off)}. "
        + (f"Its latest is for {_spelt(last[entity.pk])}." if entity.pk in last else "It has none up to today.")
        for entity in lacking
    ]


def _spelt(day: date) -> str:
    return f"{day} ({day:%Y%m%d})"
