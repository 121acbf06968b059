"""Entities and finished snapshots, written straight to their tables, for tests of whatever reads them."""

from datetime import date
from decimal import Decimal

from django.contrib.auth.models import Group
from guardian.shortcuts import assign_perm

from extracts.models import (
    Book,
    ExtractRequest,
    InventoryRow,
    PhysicalRow,
    Right,
    Snapshot,
    Status,
    TradingEntity,
    Trigger,
)
from extracts.models.entities import TRIGGERS
from tracker.common import clock
from tracker.public.items import raise_items

DAY = date(2026, 1, 31)
_ROW = {"commodity": "Sugar", "counterparty": "Usina", "unit": "MT", "ownership": "entity"}
_LOT = {"purchase_contract": "P1", "warehouse": "Santos", "country": "BR", "warehoused_on": DAY, "has_title": True}
_CONTRACT = {"side": "purchase", "contract_date": DAY, "contract_quantity": 1000}


def make_entity(code, *, view=("auditors",), run=("analysts",), load=("feeds",), **fields):
    """With grants for the cast's groups."""
    entity = TradingEntity.objects.create(code=code, **fields)
    for right, names in ((Right.VIEW, view), (Right.RUN, run), (Right.LOAD, load)):
        for group in Group.objects.filter(name__in=names):
            assign_perm(right.value, group, entity)
    return entity


def make_snapshot(entity, cut_off=DAY, *, lots=(), contracts=()):
    """It replaces the current one. Each row is a dict with its `lot` or `contract`, and any other fields."""
    now = clock.now()
    Book.objects.filter(entity=entity, replaced_at=None).update(replaced_at=now)
    book = Book.objects.create(entity=entity, loaded_at=now, contracts=0, lots=0, movements=0)
    (raised,) = raise_items(TRIGGERS, entity.pk, [{"sym": entity.code, "alertkey": str(book.pk)}])
    trigger = Trigger.objects.create(source="button", fired_at=now)
    times = {"requested_at": now, "started_at": now, "finished_at": now}
    shared = {"entity": entity, "cut_off": cut_off, "book": book}
    shared |= {"inventory_rows": len(lots), "physical_rows": len(contracts)}
    request = ExtractRequest.objects.create(trigger=trigger, item_id=raised.item, status=Status.DONE, **times, **shared)
    Snapshot.objects.filter(Snapshot.CURRENT, entity=entity, cut_off=cut_off).update(replaced_at=now)
    snapshot = Snapshot.objects.create(
        request=request, source_loaded_at=now, extracted_at=now, require_title=entity.require_title, **shared
    )
    for model, key, usual, rows in ((InventoryRow, "lot", _LOT, lots), (PhysicalRow, "contract", _CONTRACT, contracts)):
        model.objects.bulk_create(
            model(snapshot=snapshot, position=position, **_with_quantities(_ROW | usual | row))
            for position, row in enumerate(sorted(rows, key=lambda row: row[key]), 1)
        )
    return snapshot


def _with_quantities(row):
    quantity, unpriced = Decimal(row.get("quantity", 100)), Decimal(row.get("unpriced_quantity", 0))
    signed = -quantity if row.get("side") == "sale" else quantity
    return {
        "quantity": quantity,
        "unpriced_quantity": unpriced,
        "priced_quantity": quantity - unpriced,
        "signed_quantity": signed,
    } | row
