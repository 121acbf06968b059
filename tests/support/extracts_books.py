"""Trading tables as dicts, loaded and extracted through the real actions."""

import csv
import io
from pathlib import Path

from extracts.actions import loading, runs, triggers
from extracts.models import ExtractRequest, InventoryRow, PhysicalRow, Snapshot
from extracts.source.files import File, Files
from extracts.source.layout import LAYOUTS
from tests.support.cast import SYSTEM
from tests.support.extracts_snapshots import DAY
from tracker.models import Item

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "trading"


def contract(name="P1", quantity=1000, **fields):
    usual = {"entity": "BR", "side": "purchase", "ownership": "entity", "contract_date": "2026-01-02", "unit": "MT"}
    return usual | {"contract": name, "quantity": quantity, "commodity": "Sugar", "counterparty": "Usina"} | fields


def lot(name="L1", quantity=100, **fields):
    usual = {"entity": "BR", "purchase_contract": "P1", "unit": "MT", "warehoused_on": "2026-01-10", "country": "BR"}
    described = {"commodity": "Sugar", "warehouse": "Santos", "has_title": "yes"}
    return usual | described | {"lot": name, "quantity": quantity} | fields


def movement(name="P1", quantity=100, **fields):
    return {"entity": "BR", "contract": name, "kind": "priced", "date": "2026-01-05", "quantity": quantity} | fields


def as_csv(contracts=(), lots=(), movements=()):
    """Each table's bytes, by its name."""
    written = {}
    for layout, rows in zip(LAYOUTS, (contracts, lots, movements), strict=True):
        writer = csv.DictWriter(text := io.StringIO(), layout.columns)
        writer.writeheader()
        writer.writerows(rows)
        written[layout.name] = text.getvalue().encode()
    return written


def load(contracts=(), lots=(), movements=(), *, actor=SYSTEM, confirm=False):
    tables = as_csv(contracts, lots, movements)
    files = Files({name: File(f"{name}.csv", io.BytesIO(data).read) for name, data in tables.items()})
    return loading.load_files(actor, files, confirm=confirm)


def ask(code="BR", day=DAY):
    """The id of a waiting request."""
    return triggers.fire(SYSTEM, code, f"{day:%Y%m%d}")[0].pk


def finish(request_id):
    runs.run(SYSTEM, request_id)
    return ExtractRequest.objects.get(pk=request_id)


def extract(code="BR", day=DAY):
    return finish(ask(code, day))


def current(code="BR", day=DAY):
    return Snapshot.objects.get(Snapshot.CURRENT, entity__code=code, cut_off=day)


def inventory(code="BR", day=DAY):
    """Quantity and unpriced quantity, by lot."""
    rows = InventoryRow.objects.filter(snapshot=current(code, day))
    return {row.lot: (row.quantity, row.unpriced_quantity) for row in rows}


def physicals(code="BR", day=DAY):
    """Priced and unpriced quantity, by contract."""
    rows = PhysicalRow.objects.filter(snapshot=current(code, day))
    return {row.contract: (row.priced_quantity, row.unpriced_quantity) for row in rows}


def open_items():
    return list(Item.objects.filter(closed_at=None).order_by("pk"))


def event(entities="BR", cut_off=20260131):
    given = [{"Key": "TradingEntityIds", "Value": entities}, {"Key": "CutOff", "Value": cut_off}]
    return {"TID": "T-1", "InnerBody": {"AdditionalParameters": given}}
