"""What the service offers: two feeds, and their properties."""

from dataclasses import dataclass
from typing import NamedTuple

from extracts.models import InventoryRow, PhysicalRow
from extracts.odata.terms import Edm, Term
from tracker.common.errors import Invalid

NAMESPACE = "Race"
ENTITIES, CUT_OFF = "tradingentityid", "cutOffDate"


class Property(NamedTuple):
    name: str
    column: str
    """Of the feed's table, or of the snapshots that `reading` joins to it."""
    kind: Edm = Edm.TEXT
    nullable: bool = False

    @property
    def term(self) -> Term:
        return Term(self.column, self.kind, self.nullable)


@dataclass(frozen=True)
class Feed:
    function: str
    entity_set: str
    entity_type: str
    table: str
    row_count: str
    """The snapshot's field that counts its rows in `table`."""
    properties: tuple[Property, ...]
    """The first three are the key."""

    @property
    def key(self) -> tuple[Property, ...]:
        return self.properties[:3]

    def named(self, name: str) -> Property:
        for each in self.properties:
            if each.name == name:
                return each
        listed = ", ".join(each.name for each in self.properties)
        raise Invalid(f"There is no property {name[:40]!r}. There are: {listed}.", code="unknown_property")


_SNAPSHOT = (Property("TradingEntity", "entity"), Property("CutOffDate", "cut_off", Edm.DATE))
_POSITION = (
    Property("Ownership", "ownership"),
    Property("Commodity", "commodity"),
    Property("Counterparty", "counterparty"),
    Property("Unit", "unit"),
    Property("Quantity", "quantity", Edm.DECIMAL),
    Property("PricedQuantity", "priced_quantity", Edm.DECIMAL),
    Property("UnpricedQuantity", "unpriced_quantity", Edm.DECIMAL),
    Property("SignedQuantity", "signed_quantity", Edm.DECIMAL),
)
_SOURCE = Property("SourceLoadedAt", "loaded_at", Edm.MOMENT)

INVENTORY = Feed(
    "InventoryExtract",
    "Inventory",
    "InventoryLot",
    InventoryRow._meta.db_table,
    "inventory_rows",
    (
        *_SNAPSHOT,
        Property("Lot", "lot"),
        Property("PurchaseContract", "purchase_contract"),
        *_POSITION,
        Property("Warehouse", "warehouse"),
        Property("Country", "country"),
        Property("WarehousedOn", "warehoused_on", Edm.DATE),
        Property("HasTitle", "has_title", Edm.BOOLEAN, nullable=True),
        Property("Marking", "marking"),
        _SOURCE,
    ),
)
PHYSICALS = Feed(
    "OpenContractsExtract",
    "OpenContracts",
    "OpenContract",
    PhysicalRow._meta.db_table,
    "physical_rows",
    (
        *_SNAPSHOT,
        Property("Contract", "contract"),
        Property("Side", "side"),
        *_POSITION,
        Property("ContractDate", "contract_date", Edm.DATE),
        Property("ContractQuantity", "contract_quantity", Edm.DECIMAL),
        _SOURCE,
    ),
)
FEEDS = (INVENTORY, PHYSICALS)
