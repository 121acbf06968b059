"""Giving entities new books, all or nothing."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from extracts.actions import faults, locks
from extracts.models import Book, Fault, Right, TradingEntity
from extracts.queries import entities as entity_queries
from extracts.source import checks, staging, views
from extracts.source.files import Files
from extracts.source.layout import LAYOUTS
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.public.items import Access, catalog

NEEDS_CONFIRMATION = "needs_confirmation"
NO_ENTITY = "None of the three tables has a row, so they name no entity, and nothing was replaced."


class Loaded(NamedTuple):
    books: list[Book]
    skipped: list[str]


def require_loader(access: Access) -> None:
    """Asked before any file is read."""
    access.require_write()
    if not access.unrestricted and not entity_queries.allowing(access, Right.LOAD).exists():
        raise Forbidden("You may not load trading data for any entity.")


@transaction.atomic
def load_files(actor: Actor, files: Files, *, confirm: bool = False) -> Loaded:
    """Replace the book of every entity that any of the files names."""
    require_loader(Access(actor))
    with staging.staging(files.rows) as staged:
        access = Access(actor)
        named = [
            each for each in TradingEntity.objects.all() if each.code in staged.counts and access.knows_of(each.pk)
        ]
        checks.require_known(staged, [entity.code for entity in named])
        _require_right(access, named)
        if remote := [entity for entity in named if entity.database]:
            raise Conflict(f"{remote[0]} is read from another database, and takes no files.", code="remote_source")
        for entity in named:
            locks.loading(entity.pk)
        return Loaded(_replace(actor, named, staged, clock.now(), confirm), staged.skipped)


@transaction.atomic
def load_views(actor: Actor, code: str, *, confirm: bool = False) -> Loaded:
    """Replace an entity's book with what its views in another database show now."""
    access = Access(actor)
    (entity,) = entity_queries.known(access, [code])
    _require_right(access, [entity])
    if not entity.database:
        raise Conflict(f"{entity} names no database to read. Load its files.", code="no_remote_source")
    # Before reading, so that of two rivals the later book is also the later state.
    locks.loading(entity.pk)
    read_at = clock.now()
    with ExitStack() as stack:
        with views.reading(entity) as source:
            staged = stack.enter_context(staging.staging(source.rows))
        checks.require_known(staged, [entity.code])
        if not staged.counts and not entity.books.exists():
            raise Invalid(f"The views have no rows for {entity}, and never have had.", code="empty_load")
        staged.counts.setdefault(entity.code, {layout.name: 0 for layout in LAYOUTS})
        return Loaded(_replace(actor, [entity], staged, read_at, confirm), [])


def _require_right(access: Access, entities: Sequence[TradingEntity]) -> None:
    for entity in entities:
        access.require(Right.LOAD, entity.pk, f"load trading data for {entity}")


def _replace(
    actor: Actor, entities: Sequence[TradingEntity], staged: staging.Staged, at: datetime, confirm: bool
) -> list[Book]:
    checks.require_sound(staged, entities)
    current = Book.objects.filter(entity__in=entities, replaced_at=None)
    halved = {book.entity_id: said for book in current.select_related("entity") if (said := _halved(book, staged))}
    if halved and not confirm:
        raise Conflict(
            f"This load needs confirmation, since it halves a table: {'; '.join(halved.values())}. Nothing was loaded.",
            code=NEEDS_CONFIRMATION,
        )
    current.update(replaced_at=clock.now())
    books = Book.objects.bulk_create(
        Book(
            entity=entity,
            loaded_at=at,
            loaded_by=actor.name,
            origin=", ".join(staged.origins.values()),
            confirmed=entity.pk in halved,
            **staged.counts[entity.code],
        )
        for entity in entities
    )
    staging.store(books)
    # The grant may have gone while the rows were written.
    _require_right(Access(actor, catalog.hold()), entities)
    for book in books:
        locks.entity(book.entity_id)
        faults.mend(faults.standing(book.entity, Fault.Kind.DATA_LATE), f"The data came with load {book.pk}.")
    return books


def _halved(old: Book, staged: staging.Staged) -> str:
    counts = ((table, getattr(old, table), now) for table, now in staged.counts[old.entity.code].items())
    return "; ".join(
        f"{old.entity}'s {table} go from {was:,} to {now:,}" for table, was, now in counts if was and now * 2 <= was
    )
