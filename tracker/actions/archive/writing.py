"""Making the files say what PostgreSQL does."""

from collections.abc import Iterator

from django.db import transaction

from tracker.actions.archive import parquet, plan
from tracker.actions.archive.folder import TABLES, Folder
from tracker.actions.archive.tables import COLUMNS, Contents
from tracker.models.archive import Archive, ArchivedItem, ArchivePart


def bring_up_to_date() -> Iterator[int]:
    """Yields the number of items in each part that it has written. The caller holds the run's lock."""
    archive, folder = Archive.objects.get_or_create()[0], Folder()
    with folder.opened(archive.mark), parquet.writer(folder.scratch) as writer:
        plan.follow_settings(archive)
        _compare(folder)
        plan.follow_feed(archive)
        # An item has left its old file before it is given a new one, so it is never there twice, even for a moment.
        for stale in ArchivePart.objects.filter(sizes=None).order_by("pk"):
            yield _write(archive, stale, folder, writer)
        while part := plan.fill_part():
            yield _write(archive, part, folder, writer)


def _compare(folder: Folder) -> None:
    """Have lost and altered files written again, and delete those of parts that are no more."""
    found = folder.sizes()
    wrong = [
        part.pk
        for part in ArchivePart.objects.iterator()
        if [found.pop(folder.path(table, part), None) for table in TABLES] != part.sizes
    ]
    ArchivePart.objects.filter(pk__in=wrong).update(sizes=None)
    for file in found:
        folder.remove(file)


def _write(archive: Archive, part: ArchivePart, folder: Folder, writer: parquet.Writer) -> int:
    item_ids = list(ArchivedItem.objects.filter(part=part).values_list("pk", flat=True))
    if not item_ids:
        for table in TABLES:
            folder.remove(folder.path(table, part))
        part.delete()
        return 0
    contents = Contents(archive, part.date, item_ids)
    # Outside a transaction, PostgreSQL would copy a cursor's rows aside before it gave the first.
    with transaction.atomic():
        drafts = {
            "items": writer.draft("items", COLUMNS["items"], contents.items()),
            "alerts": writer.draft("alerts", COLUMNS["alerts"], contents.alerts()),
            "history": writer.draft("history", COLUMNS["history"], contents.history()),
        }
    part.sizes = [folder.publish(drafts[table], folder.path(table, part)) for table in TABLES]
    part.items, part.entries = len(contents.revisions), sum(contents.revisions.values())
    part.save()
    return part.items
