"""Why a lot or contract is in a snapshot or out of it, from the very SQL that made the snapshot."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from django.db import connection, transaction

from extracts import rules
from extracts.models import Book, InventoryRow, PhysicalRow, Snapshot
from extracts.queries import snapshots
from tracker.common import exactjson
from tracker.public.items import Access

_QUANTITIES = ("quantity", "priced_quantity", "unpriced_quantity", "unit")
_LOT_WORKING = ("unpriced_left", "ahead")
_CONTRACT_WORKING = (
    "side", "contract_quantity", "invoiced", "sold", "stocked", "remaining", "priced", "unpriced_total", "unpriced_open"
)  # fmt: skip

LABELS = {
    "quantity": "Quantity in the extract",
    "priced_quantity": "Priced",
    "unpriced_quantity": "Unpriced",
    "unit": "Unit",
    "purchase_contract": "Purchase",
    "unpriced_left": "The purchase's unpriced quantity that falls on its lots",
    "ahead": "Its lots warehoused later, which take that first",
    "side": "Side",
    "contract_quantity": "Contract's quantity",
    "invoiced": "Invoiced by the cut-off",
    "sold": "Lots sales invoiced or closed by the cut-off",
    "stocked": "Lots in the inventory",
    "remaining": "Open quantity",
    "priced": "Priced by the cut-off",
    "unpriced_total": "Unpriced total",
    "unpriced_open": "Of that, on the open quantity",
}
"""For the keys of an explanation's `figures` and `working`."""


class Verdict(NamedTuple):
    text: str
    met: bool | None
    """None where a blank leaves it open, and another condition decides."""
    facts: dict[str, Any]


@dataclass
class Explanation:
    snapshot: Snapshot
    kind: str
    key: str
    figures: dict[str, Any]
    """Its row in the snapshot. Empty if it is out."""
    source_kept: bool = True
    """Whether the source that the snapshot was made from is still stored. If not, there are no reasons to give."""
    verdicts: list[Verdict] = field(default_factory=list)
    """Empty if the source does not have it."""
    working: dict[str, Any] = field(default_factory=dict)

    @property
    def included(self) -> bool:
        return bool(self.figures)

    @property
    def sentence(self) -> str:
        extract = "inventory" if self.kind == "lot" else "physicals"
        where = f"{'in' if self.included else 'not in'} the {extract} of {self.snapshot.entity}"
        opening = f"{self.kind.capitalize()} {self.key} is {where} as at {self.snapshot.cut_off}"
        if not self.source_kept:
            return f"{opening}. The source of that run is no longer kept, so the reason is not known."
        if not self.verdicts:
            return f"{opening}: the source of that run has no such {self.kind}."
        if unmet := [f'"{each.text}"' for each in self.verdicts if each.met is False]:
            return f"{opening}: it fails {' and '.join(unmet)}."
        return f"{opening}: it meets every condition."


@transaction.atomic
def explain(access: Access, code: str, cut_off: date, kind: str, key: str) -> Explanation:
    """`kind` is "lot" or "contract"."""
    exactjson.check_text(key, kind)
    (snapshot,) = snapshots.at(access, [code], cut_off)
    stored = (InventoryRow if kind == "lot" else PhysicalRow).objects.filter(snapshot=snapshot, **{kind: key})
    found = Explanation(snapshot, kind, key, dict(next(iter(stored.values(*_QUANTITIES)), {})))
    terms = rules.Rules(snapshot.book_id, snapshot.cut_off, snapshot.require_title)
    if row := _row(terms, f"{kind}s WHERE {kind} = %s", key):
        conditions = rules.LOT_CONDITIONS if kind == "lot" else rules.CONTRACT_CONDITIONS
        found.verdicts = [Verdict(each.text, row[each.name], {n: row[n] for n in each.facts}) for each in conditions]
        found.working = _lot_working(terms, row) if kind == "lot" else {name: row[name] for name in _CONTRACT_WORKING}
    # Asked last, since the rows may have been deleted while they were read.
    if not Book.objects.filter(pk=snapshot.book_id, kept=True).exists():
        return Explanation(snapshot, kind, key, found.figures, source_kept=False)
    return found


def _lot_working(terms: rules.Rules, lot: dict[str, Any]) -> dict[str, Any]:
    purchase = lot["purchase_contract"]
    row = _row(terms, "inventory WHERE purchase_contract = %s AND lot = %s", purchase, lot["lot"])
    return {"purchase_contract": purchase} | {name: row[name] for name in _LOT_WORKING if row}


def _row(terms: rules.Rules, source: str, *params: str) -> dict[str, Any]:
    with connection.cursor() as cursor:
        cursor.execute(rules.NO_NESTED_LOOPS)
        cursor.execute(terms.query(f"SELECT * FROM {source}"), params)
        row = cursor.fetchone()
        return dict(zip((column.name for column in cursor.description), row, strict=True)) if row else {}
