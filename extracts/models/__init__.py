from extracts.models.books import Book, Contract, Lot, Movement, MovementKind, Ownership, Side
from extracts.models.entities import EntityGrant, Right, Schedule, TradingEntity
from extracts.models.runs import ExtractRequest, Fault, Heartbeat, Status, Step, Trigger
from extracts.models.snapshots import InventoryRow, PhysicalRow, Snapshot

__all__ = [
    "Book",
    "Contract",
    "EntityGrant",
    "ExtractRequest",
    "Fault",
    "Heartbeat",
    "InventoryRow",
    "Lot",
    "Movement",
    "MovementKind",
    "Ownership",
    "PhysicalRow",
    "Right",
    "Schedule",
    "Side",
    "Snapshot",
    "Status",
    "Step",
    "TradingEntity",
    "Trigger",
]
