"""What runs write. A snapshot never changes: a rerun writes another, and then makes that one current."""

from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.db.models.functions import TruncDate

from extracts.models.books import Book, Ownership, Side, quantity_field
from extracts.models.entities import TradingEntity
from extracts.models.runs import ExtractRequest
from tracker.common.schedules import zone_named

READABLE_FOR = timedelta(hours=1)
"""How long a reader who is paging may go on with a snapshot that has been replaced."""


class Snapshot(models.Model):
    """One generation of an entity's extract for a date."""

    entity = models.ForeignKey(TradingEntity, models.PROTECT, related_name="snapshots")
    cut_off = models.DateField()
    request = models.ForeignKey(ExtractRequest, models.PROTECT, related_name="snapshots")
    book = models.ForeignKey(Book, models.PROTECT, related_name="snapshots")
    source_loaded_at = models.DateTimeField()
    require_title = models.BooleanField(help_text="As the entity had it when the run began.")
    inventory_rows = models.PositiveIntegerField(default=0)
    physical_rows = models.PositiveIntegerField(default=0)
    extracted_at = models.DateTimeField(null=True, help_text="When it became current. Until then nobody reads it.")
    replaced_at = models.DateTimeField(null=True)

    CURRENT = Q(extracted_at__isnull=False, replaced_at=None)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_current_snapshot",
                fields=["entity", "cut_off"],
                condition=Q(extracted_at__isnull=False, replaced_at=None),
            )
        ]

    def __str__(self) -> str:
        return f"{self.entity} at {self.cut_off}"

    @property
    def outruns_source(self) -> bool:
        """Its source was loaded before its date began, and so knows nothing of that day's trading."""
        return self.source_loaded_at.astimezone(zone_named()).date() < self.cut_off

    @classmethod
    def actual(cls) -> Q:
        """Current, and not made ahead of its date. One that was would hide real positions, and later pass for them."""
        return cls.CURRENT & Q(cut_off__lte=TruncDate("extracted_at", tzinfo=zone_named()))


class SnapshotRow(models.Model):
    """Text that the source left blank is empty, and never null."""

    # Checking a foreign key would cost as much as writing the row.
    snapshot = models.ForeignKey(Snapshot, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    position = models.IntegerField(help_text="1, 2, 3 and so on without a gap, in the order of the lot or contract.")
    commodity = models.TextField()
    counterparty = models.TextField()
    unit = models.TextField()
    quantity = quantity_field()
    priced_quantity = quantity_field()
    unpriced_quantity = quantity_field()
    signed_quantity = quantity_field()

    class Meta:
        abstract = True


class InventoryRow(SnapshotRow):
    """A lot. Its counterparty and ownership are its purchase's."""

    pk = models.CompositePrimaryKey("snapshot", "position")
    lot = models.TextField(db_collation="C")
    purchase_contract = models.TextField(db_collation="C")
    ownership = models.TextField(choices=Ownership)
    warehouse = models.TextField()
    country = models.TextField()
    warehoused_on = models.DateField()
    has_title = models.BooleanField(null=True)
    marking = models.TextField()

    def __str__(self) -> str:
        return self.lot


class PhysicalRow(SnapshotRow):
    """A contract. Its `quantity` is what is open, and a sale's `signed_quantity` is negative."""

    pk = models.CompositePrimaryKey("snapshot", "position")
    contract = models.TextField(db_collation="C")
    side = models.TextField(choices=Side)
    ownership = models.TextField(choices=Ownership)
    contract_date = models.DateField()
    contract_quantity = quantity_field()

    def __str__(self) -> str:
        return self.contract
