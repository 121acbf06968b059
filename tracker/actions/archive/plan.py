"""Which part each closed item belongs in. All of it is rows, so whatever a run leaves undone, the next one finds."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction

from tracker.actions.upkeep import number_changes
from tracker.common import sql
from tracker.models.archive import Archive, ArchivedItem, ArchivePart, EndOfDay
from tracker.queries import feed

STEPS_AT_ONCE = 20_000
# A change to one item writes its whole part again, so parts are kept to about this many history entries.
PART_ENTRIES = 10_000
# A part under this takes the next run's items too, so that a date does not gain a file with every run.
SMALL_PART_ENTRIES = 2_000


def date_of(archive: Archive, opened_at: datetime, closed_at: datetime | None) -> date | None:
    """An open item has none."""
    if closed_at is None:
        return None
    moment = opened_at if archive.partition_by == EndOfDay.Partition.OPENED else closed_at
    return moment.astimezone(ZoneInfo(archive.time_zone)).date()


@transaction.atomic
def follow_settings(archive: Archive) -> None:
    """Start again from nothing if dates no longer mean what they did."""
    layout = EndOfDay.current().partition_by, settings.TIME_ZONE
    if (archive.partition_by, archive.time_zone) != layout:
        ArchivedItem.objects.all().delete()
        ArchivePart.objects.all().delete()
        archive.partition_by, archive.time_zone = layout
        archive.position, archive.taken = feed.Cursor()
        archive.save()


def follow_feed(archive: Archive) -> None:
    """Take account of every change that has been committed by now."""
    number_changes()
    end = feed.end()
    while (cursor := feed.Cursor(archive.position, archive.taken)) < end:
        steps = feed.unsafe_steps_after(cursor, STEPS_AT_ONCE)
        with transaction.atomic():
            _reconsider(archive, {step.item for step in steps})
            archive.position, archive.taken = steps[-1].cursor
            archive.save()


def _reconsider(archive: Archive, item_ids: set[int]) -> None:
    ids = sql.array(item_ids)
    changed = sql.run(
        """
        SELECT item.id, item.revision, opened_at, closed_at, archived.date, archived.part_id
        FROM tracker_item item
        LEFT JOIN (SELECT * FROM tracker_archiveditem WHERE item_id = ANY(%s::bigint[])) archived ON item_id = item.id
        WHERE item.id = ANY(%s::bigint[]) AND item.revision IS DISTINCT FROM archived.revision
            AND (closed_at IS NOT NULL OR item_id IS NOT NULL)
        """,
        ids,
        ids,
    )
    closed = [
        (pk, revision, day, part if day == old_day else None)
        for pk, revision, opened_at, closed_at, old_day, part in changed
        if (day := date_of(archive, opened_at, closed_at))
    ]
    ArchivePart.objects.filter(pk__in={row[-1] for row in changed} - {None}).update(sizes=None)
    sql.run("DELETE FROM tracker_archiveditem WHERE item_id = ANY(%s::bigint[])", sql.array(row[0] for row in changed))
    sql.copy("tracker_archiveditem (item_id, revision, date, part_id)", closed)


@transaction.atomic
def fill_part() -> ArchivePart | None:
    """Give a part to some of the items that wait for one. Returns it, to be written."""
    waiting = ArchivedItem.objects.filter(part=None).order_by("date", "item_id")
    if not (first := waiting.first()):
        return None
    small = ArchivePart.objects.filter(date=first.date, entries__lt=SMALL_PART_ENTRIES).first()
    part = small or ArchivePart(date=first.date)
    part.sizes = None
    part.save()
    chosen: list[int] = []
    entries = part.entries
    # A closed item has at least two entries.
    for pk, revision in waiting.filter(date=first.date).values_list("pk", "revision")[: PART_ENTRIES // 2]:
        entries += revision
        if chosen and entries > PART_ENTRIES:
            break
        chosen.append(pk)
    sql.run(
        "UPDATE tracker_archiveditem SET part_id = %s WHERE item_id = ANY(%s::bigint[])", part.pk, sql.array(chosen)
    )
    return part
