"""The source. Each load gives an entity a new book, which never changes, so a run reads one state throughout."""

from decimal import Decimal

from django.db import models
from django.db.models import Q

from extracts.models.entities import TradingEntity

WHOLE_DIGITS, DECIMAL_PLACES = 18, 10


class Side(models.TextChoices):
    PURCHASE = "purchase"
    SALE = "sale"


class Ownership(models.TextChoices):
    ENTITY = "entity"
    ASSOCIATION = "association"
    THIRD_PARTY = "third-party"


class MovementKind(models.TextChoices):
    PRICED = "priced"
    INVOICED = "invoiced"


def quantity_field() -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(max_digits=WHOLE_DIGITS + DECIMAL_PLACES, decimal_places=DECIMAL_PLACES)


class Book(models.Model):
    """An entity's contracts, lots and movements, as one load gave them. The one with the highest id is current."""

    entity = models.ForeignKey(TradingEntity, models.PROTECT, related_name="books")
    loaded_at = models.DateTimeField()
    loaded_by = models.CharField(max_length=150)
    origin = models.TextField(help_text="The files or views that it came from.")
    contracts = models.PositiveIntegerField()
    lots = models.PositiveIntegerField()
    movements = models.PositiveIntegerField()
    confirmed = models.BooleanField(default=False, help_text="It halved a table, and whoever loaded it confirmed that.")
    replaced_at = models.DateTimeField(null=True)
    kept = models.BooleanField(default=True, help_text="Whether its rows are still stored.")

    class Meta:
        verbose_name = "trading load"
        constraints = [
            models.UniqueConstraint(name="one_current_book", fields=["entity"], condition=Q(replaced_at=None)),
            models.CheckConstraint(name="current_book_is_kept", condition=Q(kept=True) | ~Q(replaced_at=None)),
        ]

    def __str__(self) -> str:
        return f"Load {self.pk}"


class BookRow(models.Model):
    # Checking a foreign key would cost as much as writing the row.
    book = models.ForeignKey(Book, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    quantity = quantity_field()

    class Meta:
        abstract = True
        constraints = [models.CheckConstraint(name="%(class)s_not_negative", condition=Q(quantity__gte=0))]


class Contract(BookRow):
    pk = models.CompositePrimaryKey("book", "contract")
    contract = models.TextField(db_collation="C")
    side = models.TextField(choices=Side)
    ownership = models.TextField(choices=Ownership)
    commodity = models.TextField()
    counterparty = models.TextField()
    contract_date = models.DateField(null=True)
    closed_on = models.DateField(null=True)
    unit = models.TextField()

    def __str__(self) -> str:
        return self.contract


class Lot(BookRow):
    pk = models.CompositePrimaryKey("book", "lot")
    lot = models.TextField(db_collation="C")
    purchase_contract = models.TextField(db_collation="C")
    commodity = models.TextField()
    warehouse = models.TextField()
    country = models.TextField()
    unit = models.TextField()
    warehoused_on = models.DateField(null=True)
    released_on = models.DateField(null=True)
    closed_on = models.DateField(null=True)
    sales_invoiced_on = models.DateField(null=True)
    has_title = models.BooleanField(null=True)
    marking = models.TextField()

    def __str__(self) -> str:
        return self.lot


class Movement(BookRow):
    pk = models.CompositePrimaryKey("book", "line")
    line = models.IntegerField(help_text="Its row in the source, since a movement has no key.")
    contract = models.TextField(db_collation="C")
    kind = models.TextField(choices=MovementKind)
    date = models.DateField(null=True)

    def __str__(self) -> str:
        return f"{self.contract} {self.kind}"
