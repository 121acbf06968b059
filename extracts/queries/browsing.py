"""A snapshot's rows and totals. The caller has found the snapshot through `snapshots`, which decides who sees it."""

from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from extracts import rules
from extracts.models import InventoryRow, PhysicalRow, Snapshot
from tracker.common import exactjson
from tracker.common.errors import Invalid


@dataclass(frozen=True)
class Extract:
    """One of a snapshot's two tables."""

    name: str
    model: type[InventoryRow | PhysicalRow]
    columns: tuple[str, ...]
    """The first is the key."""
    row_count: str
    """The snapshot's field that counts its rows."""
    searched: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.columns[0]

    def rows(self, snapshot: Snapshot, text: str = "") -> QuerySet[Any]:
        """In the order of their keys. `text` keeps those that hold it in a name, in any case."""
        rows = self.model.objects.filter(snapshot=snapshot).order_by("position")
        exactjson.check_text(text, "The search")
        names = (self.key, "commodity", "counterparty", *self.searched) if text else ()
        return rows.filter(Q(*((f"{name}__icontains", text) for name in names), _connector=Q.OR))


INVENTORY = Extract(
    "inventory",
    InventoryRow,
    tuple(rules.INVENTORY_COLUMNS.split(", ")),
    "inventory_rows",
    ("purchase_contract", "warehouse"),
)
PHYSICALS = Extract("physicals", PhysicalRow, tuple(rules.PHYSICAL_COLUMNS.split(", ")), "physical_rows")
EXTRACTS = (INVENTORY, PHYSICALS)


def extract_named(name: str) -> Extract:
    for each in EXTRACTS:
        if each.name == name.casefold():
            return each
    raise Invalid("extract is inventory or physicals.", code="invalid_filter")


class Total(NamedTuple):
    """Sales count as negative."""

    commodity: str
    unit: str
    rows: int
    signed_quantity: Decimal
    signed_unpriced: Decimal


@lru_cache(maxsize=32)
def totals(snapshot: Snapshot, extract: Extract) -> tuple[Total, ...]:
    """For each commodity and unit, since units are never added together. A snapshot never changes."""
    unpriced = Sum("unpriced_quantity", filter=Q(signed_quantity__gt=0), default=0)
    unpriced_sales = Sum("unpriced_quantity", filter=Q(signed_quantity__lt=0), default=0)
    groups = extract.rows(snapshot).values_list("commodity", "unit").order_by("commodity", "unit")
    summed = groups.annotate(rows=Count("*"), net=Sum("signed_quantity"), unpriced=unpriced - unpriced_sales)
    return tuple(map(Total._make, summed))
