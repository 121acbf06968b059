"""Reads a file of alerts and hands them to the engine."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tracker import catalog
from tracker.access import Access
from tracker.actions.ingest import Result, ingest, reject_unreadable
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid
from tracker.common.tables import MAX_BYTES, check_bytes
from tracker.importing import from_json, from_table
from tracker.importing.rehearsal import Rehearsal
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
    # Left to the engine, one wrong name would be kept as a rejection of every row.
    if options.tracker and not Access(actor, catalog.current()).tracker(options.tracker).active:
        raise Conflict(f"{options.tracker} is inactive, and takes no new alerts.", code="tracker_inactive")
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


def raise_alerts(actor: Actor, source: Source, *, dry_run: bool) -> Iterator[Outcome]:
    rehearsal = Rehearsal(actor)
    entries = iter(source.entries)
    while batch := list(islice(entries, BATCH_SIZE)):
        alerts = [entry.alert for entry in batch if not entry.fault]
        results = iter(rehearsal.ingest(alerts) if dry_run else ingest(actor, alerts))
        for entry in batch:
            if not entry.fault:
                result = next(results)
            elif dry_run:
                result = Result("rejected", refusal=entry.fault)
            else:
                result = reject_unreadable(actor, entry.alert, entry.fault)
            cause = (entry.wording or result.refusal.detail) if result.refusal else None
            yield Outcome(entry.place, result.outcome, cause)
