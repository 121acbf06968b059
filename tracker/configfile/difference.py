"""How one reading of the configuration differs from another, in the file's own words."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from tracker.common import exactjson
from tracker.configfile.exporting import written
from tracker.configfile.shapes import Entry


def difference(before: Entry, after: Entry) -> list[str]:
    """A line for each entry that was added (+), changed (~) or removed (-), with its keys beneath."""
    return list(_compare(before, after, ()))


def news(declared: Entry | list[Entry], stored: Entry | list[Entry]) -> Entry | list[Entry]:
    """A section without the entries that only repeat what is stored. Alerts wait while the rest is applied."""
    if isinstance(declared, Entry) or isinstance(stored, Entry):
        return declared
    known = {entry.identity: entry for entry in stored}
    return [entry for entry in declared if not _repeats(entry, known.get(entry.identity))]


def _repeats(declared: Any, stored: Any) -> bool:
    if isinstance(declared, Entry) and isinstance(stored, Entry):
        keys = declared.shape.keys
        return all(_repeats(value, stored.values.get(key, keys[key].default)) for key, value in declared.values.items())
    if isinstance(declared, list) and isinstance(stored, list):
        return len(declared) == len(stored) and all(map(_repeats, declared, stored))
    return bool(declared == stored)


def _compare(old: Entry | None, new: Entry, path: tuple[str, ...]) -> Iterator[str]:
    own: list[str] = []
    nested: list[str] = []
    for key, value in new.values.items():
        was = old.values[key] if old else new.shape.keys[key].default
        if isinstance(value, list):
            nested += _compare_lists(was, value, path)
            own += _reordering(key, was, value)
        elif not path and isinstance(value, Entry) and any(isinstance(each, list) for each in value.values.values()):
            nested += _compare(was, value, (key,))
        elif key != next(iter(new.shape.identity), None) and was != value and _show(was) != _show(value):
            own.append(f"{key}: {_show(was)} -> {_show(value)}" if old else f"{key}: {_show(value)}")
    if own or not old:
        yield f"{'~' if old else '+'} {' / '.join(path) or 'settings'}"
        yield from (f"    {line}" for line in own)
    yield from nested


def _compare_lists(old: list[Entry], new: list[Entry], path: tuple[str, ...]) -> Iterator[str]:
    remaining = {entry.identity: entry for entry in old}
    old_names, new_names = (Counter(entry.name for entry in entries) for entries in (old, new))
    for entry in new:
        yield from _compare(remaining.pop(entry.identity, None), entry, (*path, _title(entry, new_names)))
    for entry in remaining.values():
        yield f"- {' / '.join((*path, _title(entry, old_names)))}"


def _reordering(key: str, old: list[Entry], new: list[Entry]) -> list[str]:
    before, after = [entry.identity for entry in old], [entry.identity for entry in new]
    kept = {*before} & {*after}
    if [each for each in before if each in kept] == [each for each in after if each in kept]:
        return []
    return [f"order of {key}: {', '.join(entry.name for entry in new)}"]


def _title(entry: Entry, names: Counter[str]) -> str:
    title = f"{entry.shape.noun} {entry.name}"
    others = entry.shape.identity[1:]
    if others and names[entry.name] > 1:
        return " ".join([title, *(f"{key} {entry.values[key]}" for key in others if entry.values[key] is not None)])
    return title


def _show(value: Any) -> str:
    return msgspec.json.format(exactjson.dumps(written(value)), indent=0)
