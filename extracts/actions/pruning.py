"""Deleting the rows that nobody can read any more. Current snapshots and the record of loads and runs stay."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from extracts.models import Book, Contract, ExtractRequest, InventoryRow, Lot, Movement, PhysicalRow, Snapshot
from extracts.models.snapshots import READABLE_FOR
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.public.items import Access

EXPLAINED_FOR = timedelta(days=14)
"""How long a replaced book is kept for the snapshots that were made from it."""


def prune(actor: Actor) -> None:
    Access(actor).require_administrator()
    now = clock.now()
    # Twice as long, so that none goes between a reader's finding it and reading its rows.
    long_ago = now - 2 * READABLE_FOR
    abandoned = Q(extracted_at=None, request__finished_at__isnull=False)
    for pk in Snapshot.objects.filter(abandoned | Q(replaced_at__lt=long_ago)).values_list("pk", flat=True):
        with transaction.atomic():
            Snapshot.objects.filter(pk=pk).delete()
            for row in (InventoryRow, PhysicalRow):
                row.objects.filter(snapshot=pk).delete()

    explains = Exists(Snapshot.objects.filter(book=OuterRef("pk")))
    is_read = Exists(ExtractRequest.objects.filter(book=OuterRef("pk"), finished_at=None))
    old = Book.objects.filter(~is_read, ~explains | Q(replaced_at__lt=now - EXPLAINED_FOR), replaced_at__lt=long_ago)
    for pk in old.filter(kept=True).values_list("pk", flat=True):
        with transaction.atomic():
            Book.objects.filter(pk=pk).update(kept=False)
            for table in (Contract, Lot, Movement):
                table.objects.filter(book=pk).delete()
