"""Reads a file of alerts and hands them to the engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions.ingest import ingest, reject_unreadable
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.common.tables import MAX_BYTES, check_bytes
from tracker.importing import from_json, from_table
from tracker.importing.source import Options, Source

# Each batch is one transaction, which holds its items' locks until it ends.
BATCH_SIZE = 1_000


class Outcome(NamedTuple):
    place: str
    name: str
    cause: str | None
    """Why the alert was rejected, if it was."""


def read_file(actor: Actor, path: Path, options: Options) -> Source:
    """Whatever refuses the file as a whole is raised here, before any alert is stored."""
    if options.tracker:
        # Left to the engine, one mistyped name would be kept as a rejection of every row.
        Access(actor, catalog.current()).tracker(options.tracker)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.", code="unreadable_file") from None
    check_bytes(len(data))
    suffix = path.suffix.lower()
    if from_json.is_json(data, suffix):
        return from_json.read(data, suffix, options)
    return from_table.read(data, options)


def raise_alerts(actor: Actor, source: Source) -> Iterator[Outcome]:
    entries = iter(source.entries)
    while batch := list(islice(entries, BATCH_SIZE)):
        results = iter(ingest(actor, [entry.alert for entry in batch if not entry.fault]))
        for entry in batch:
            result = reject_unreadable(actor, entry.alert, entry.fault) if entry.fault else next(results)
            cause = (entry.wording or result.refusal.detail) if result.refusal else None
            yield Outcome(entry.place, result.outcome, cause)


@contextmanager
def rehearsal() -> Iterator[None]:
    """Undo all that happens inside. In one transaction, later batches see the earlier ones' items."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
