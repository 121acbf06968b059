"""Several files as one. They may repeat and add to each other, but not disagree."""

from tracker.configfile.shapes import Entry


def merge(entry: Entry, other: Entry) -> None:
    """Add to `entry` what `other` says."""
    for key, value in other.values.items():
        held = entry.values.setdefault(key, value)
        place = entry.places.setdefault(key, other.places[key])
        if held is value:
            continue
        if isinstance(held, Entry) and isinstance(value, Entry):
            merge(held, value)
        elif isinstance(held, list) and isinstance(value, list):
            _merge_lists(held, value)
        elif held != value:
            raise other.places[key].error(f"This gives {key} another value than {place} does.")


def _merge_lists(entries: list[Entry], others: list[Entry]) -> None:
    known = {entry.identity: entry for entry in entries}
    for other in others:
        if other.identity in known:
            merge(known[other.identity], other)
        else:
            entries.append(other)
