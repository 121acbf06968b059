from collections.abc import Iterable
from pathlib import Path

from tracker.actions.configuration import Misconfigured, changing
from tracker.common.actor import Actor
from tracker.configfile.difference import difference, news
from tracker.configfile.document import read_documents
from tracker.configfile.merging import merge
from tracker.configfile.registry import file_shape, sections
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry


def apply_files(actor: Actor, paths: Iterable[Path], *, dry_run: bool = False) -> list[str]:
    """Create or update what the files declare, all or nothing. Returns the difference, as lines."""
    declared = _read(paths)
    run = None
    try:
        with changing(actor, rehearsal=dry_run) as change:
            run, before = Run(change), _stored(declared)
            for name, section in sections.items():
                if name in declared.values:
                    given = declared.values[name]
                    section.apply(run, given if section.takes_repeats else news(given, before.values[name]))
            after = _stored(declared)
    except Misconfigured as fault:
        raise (run.locate(fault) if run else fault) from None
    return [*difference(before, after), *run.remarks]


def _read(paths: Iterable[Path]) -> Entry:
    shape = file_shape()
    declared = Entry(shape, {})
    # Sorted, so that the order of the arguments cannot decide the order of a tracker's queues.
    for path in sorted(paths):
        for document in read_documents(path):
            if document.value is not None:
                merge(declared, shape.read(document))
    return declared


def _stored(declared: Entry) -> Entry:
    return Entry(declared.shape, {name: sections[name].stored() for name in sections if name in declared.values})
