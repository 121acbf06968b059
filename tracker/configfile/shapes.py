"""The keys that each kind of entry takes. Reading, exporting and comparing all follow from these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.db import models

from tracker.configfile import values
from tracker.configfile.document import Node, Place
from tracker.configfile.structured import Structured

Identity = tuple[str | None, ...]

_STORED = Place("the database", 0)


@dataclass(frozen=True)
class Key:
    read: Callable[[Node], Any]
    default: Any = None
    """What a new entry has without it. An export leaves the key out when it has this value."""
    field: str = ""
    """The model field that a failed check would name."""
    plain: bool = False
    """Whether the value goes into that field as it is read."""
    load: Callable[[Any], Any] = lambda stored: stored
    """Gives that field's value the type that `read` gives."""


def plain(model: type[models.Model], *same: str, **renamed: str) -> dict[str, Key]:
    """Keys that are fields of a model, with the fields' own types and defaults."""
    keys = {}
    for key, name in ({name: name for name in same} | renamed).items():
        column = next(each for each in model._meta.fields if each.name == name)
        keys[key] = Key(_reader(column), column.get_default(), name, plain=True)
    return keys


def structured(model: type[models.Model], kind: type[Structured], *names: str) -> dict[str, Key]:
    """Plain keys whose fields are text that stands for a list or a mapping."""
    keys = plain(model, *names)
    return {name: Key(kind.read, kind(key.default), name, plain=True, load=kind) for name, key in keys.items()}


def _reader(column: models.Field) -> Callable[[Node], Any]:
    if column.choices:
        return values.one_of([choice for choice, _ in column.flatchoices])
    if isinstance(column, models.BooleanField):
        return values.flag
    if isinstance(column, models.IntegerField):
        return values.whole_number
    if isinstance(column, models.DurationField):
        return values.duration
    if isinstance(column, models.TimeField):
        return values.time_of_day
    return values.text if column.blank else values.name


@dataclass
class Entry:
    """What a file says about one thing, or what is stored about it."""

    shape: "Shape"
    values: dict[str, Any]
    place: Place = _STORED
    places: dict[str, Place] = field(default_factory=dict)
    preinstalled: bool = False
    """A new system has it already, with values of its own, so an export cannot leave out defaults."""

    @property
    def identity(self) -> Identity:
        return tuple(self.values.get(key) for key in self.shape.identity)

    @property
    def name(self) -> str:
        return str(self.identity[0])

    def place_of(self, field: str) -> Place:
        keys = (key for key in self.places if field in (key, self.shape.keys[key].field))
        return self.places.get(next(keys, ""), self.place)

    def fill(self, row: models.Model) -> None:
        for key, value in self.values.items():
            if self.shape.keys[key].plain:
                setattr(row, self.shape.keys[key].field, value)


@dataclass(frozen=True)
class Shape:
    noun: str
    keys: dict[str, Key]
    identity: tuple[str, ...] = ()
    """The keys that tell the entries of a list apart. The first is required."""
    shorthand: bool = False
    """Whether a bare name may stand for an entry."""

    def read(self, node: Node) -> Entry:
        given = {self.identity[0]: node} if self.shorthand and isinstance(node.value, str) else node.value
        if not isinstance(given, dict):
            example = f"{{{next(iter(self.keys))}: ...}}"
            raise values.wrong(
                Node(node.place, f"Each {self.noun}", given) if self.identity else node,
                f"a name or {example}" if self.shorthand else f"a mapping, like {example}",
            )
        for key, member in given.items():
            if key not in self.keys:
                raise member.place.error(
                    f"Unknown key {key!r} in this {self.noun}. "
                    f"The nearest valid key is {values.nearest(key, self.keys)!r}."
                )
        if self.identity and self.identity[0] not in given:
            raise node.place.error(f"This {self.noun} needs a {self.identity[0]}.")
        read = {key: self.keys[key].read(member) for key, member in given.items()}
        return Entry(self, read, node.place, {key: member.place for key, member in given.items()})

    def read_list(self, node: Node) -> list[Entry]:
        if not isinstance(node.value, list | None):
            raise values.wrong(node, "a list")
        entries: dict[Identity, Entry] = {}
        for entry in map(self.read, node.value or []):
            if (first := entries.setdefault(entry.identity, entry)) is not entry:
                raise entry.place.error(f"Duplicate {self.noun} {entry.name!r}, first on line {first.place.line}.")
        return list(entries.values())

    def describe(self, row: models.Model, others: dict[str, Any] | None = None) -> Entry:
        """A stored row as an entry. `others` has the keys that are not plain."""
        found = {name: key.load(getattr(row, key.field)) for name, key in self.keys.items() if key.plain}
        found |= others or {}
        return Entry(self, {name: found[name] for name in self.keys if name in found})
