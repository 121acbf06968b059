"""The stored files that a backup holds."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import connection
from django.db.models import Model, Q, QuerySet

from limits.cubes.files import name_of
from limits.models import Load
from tracker.actions.archive.folder import MARK, PART
from tracker.common import clock, storage
from tracker.models.attachments import StoredFile


class Wanted(NamedTuple):
    store: str
    name: str
    needed: bool = True


def stores() -> dict[str, storage.Store]:
    """By their folders' names in the backup."""
    return {"files": storage.files(), "archive": storage.archive()}


def wanted() -> Iterator[Wanted]:
    """By the rows of the current snapshot, so that no deleted file comes back and none arrives without its row."""
    kept = _all(StoredFile).filter(Q(discard_at=None) | Q(discard_at__gt=clock.now()))
    for path, discard_at in kept.values_list("path", "discard_at").iterator():
        # One that no item holds yet may be half way through its upload.
        yield Wanted("files", path, needed=discard_at is None)
    for stored_as in _all(Load).values_list("stored_as", flat=True).iterator():
        yield Wanted("files", name_of(stored_as))
    for name, _ in storage.archive().walk():
        if name == MARK or PART.fullmatch(name):
            yield Wanted("archive", name)


def _all(model: type[Model]) -> QuerySet:
    """An older version's database may lack the table."""
    rows = model._default_manager
    return rows.all() if model._meta.db_table in connection.introspection.table_names() else rows.none()
