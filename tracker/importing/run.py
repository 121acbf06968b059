"""Reads a file of alerts and hands them to the engine."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from tracker import catalog
from tracker.access import Access
from tracker.actions.ingest import Result, ingest, reject_unreadable
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid
from tracker.common.tables import check_bytes
from tracker.importing import from_json, from_table
from tracker.importing.rehearsal import Rehearsal
from tracker.importing.source import Options, Source

# Each batch is one transaction, which holds its items' locks until it ends.
BATCH_SIZE = 1_000
_BLOCK = 1024 * 1024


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
    # It is read more than once, and may be a pipe, or still be growing.
    with TemporaryFile() as file:
        for block in _blocks(path):
            check_bytes(file.tell() + file.write(block))
        file.seek(0)
        suffix = path.suffix.lower()
        if from_json.is_json(file.peek(), suffix):
            return from_json.read(file, suffix, options)
        return from_table.read(file, options)


def _blocks(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK), b"")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.", code="unreadable_file") from None


def raise_alerts(actor: Actor, source: Source, *, dry_run: bool) -> Iterator[Outcome]:
    entries = iter(source.entries)
    with closing(Rehearsal(actor)) as rehearsal:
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
