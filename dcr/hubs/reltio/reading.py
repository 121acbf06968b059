"""Reltio's entities and change requests, as profiles and proposals."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from dcr.failure import Failure
from dcr.hubs.protocol import (
    ENTITY_URI,
    ONEKEY,
    OWN_ID_KIND,
    TYPES,
    Change,
    Profile,
    State,
    Value,
    VendorId,
)
from dcr.hubs.reltio.session import shaped
from tracker.common import exactjson

SOURCES, ENTITY_TYPES = "configuration/sources/", "configuration/entityTypes/"
# Starts the value of a crosswalk that we made up, which is therefore no vendor's id.
OUR_CROSSWALK = "dcr-"
COUNTRY = "Country"


class Stored(msgspec.Struct):
    """One value of an attribute. That of a nested attribute holds further attributes."""

    value: Any = None
    uri: str = ""
    ov: bool = True


class Crosswalk(msgspec.Struct, rename="camel"):
    type: str
    value: str = ""
    source_table: str | None = None
    attributes: list[str] = []


class Entity(msgspec.Struct):
    uri: str = ""
    type: str = ""
    attributes: dict[str, list[Stored]] = {}
    crosswalks: list[Crosswalk] = []

    @property
    def kind(self) -> str:
        return self.type.removeprefix(ENTITY_TYPES)

    def providers(self, stored: Stored) -> list[Crosswalk]:
        return [each for each in self.crosswalks if stored.uri in each.attributes]


class Item(msgspec.Struct, rename="camel"):
    type: str
    attribute_path: str = ""
    old_value: Any = None
    new_value: Any = None


class Dcr(msgspec.Struct, rename="camel"):
    state: str
    created_by: str = ""
    changes: dict[str, list[Item]] | None = None

    @property
    def standing(self) -> State:
        return "applied" if self.state == "APPLIED" else "rejected" if self.state == "REJECTED" else "open"


class Staged(NamedTuple):
    """What a change request holds. `created` is the entity that it would make, if it would."""

    entity: str
    changes: list[Change]
    created: Entity | None


class Sources:
    """A tenant takes only the sources that it declares. Ours, such as a username, otherwise go under the default."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._theirs = {ONEKEY: ONEKEY, **names}
        self._default = self._theirs.pop("default", "Reltio")
        self._ours = {theirs: ours for ours, theirs in self._theirs.items()}

    def theirs(self, source: str) -> str:
        return SOURCES + self._theirs.get(source, self._default)

    def ours(self, crosswalk: Crosswalk) -> str:
        name = crosswalk.type.removeprefix(SOURCES)
        return self._ours.get(name, name)


def walk(attributes: Mapping[str, list[Stored]], prefix: str = "") -> Iterator[tuple[str, list[Stored]]]:
    """Each attribute with its operational values first. The first of a nested one follows, as Address.City."""
    for name, values in attributes.items():
        if ordered := sorted(values, key=lambda each: not each.ov):
            yield prefix + name, ordered
            if isinstance(ordered[0].value, dict):
                yield from walk(shaped(ordered[0].value, dict[str, list[Stored]]), f"{prefix}{name}.")


def text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else exactjson.dumps(value)


def _simple(attributes: Mapping[str, list[Stored]]) -> dict[str, list[Stored]]:
    return {name: values for name, values in walk(attributes) if not isinstance(values[0].value, dict)}


def profile(entity: Entity, sources: Sources) -> Profile:
    attributes = {
        name: [
            Value(text(stored.value), source)
            for stored in values
            for source in [*map(sources.ours, entity.providers(stored))] or [""]
        ]
        for name, values in _simple(entity.attributes).items()
    }
    ids = [
        VendorId(OWN_ID_KIND[entity.kind], each.value)
        for each in entity.crosswalks
        if sources.ours(each) == ONEKEY and each.value and not each.value.startswith(OUR_CROSSWALK)
    ]
    countries = (attributes[name][0].text for name in sorted(attributes, key=len) if name.split(".")[-1] == COUNTRY)
    country = next((each.upper() for each in countries if len(each) == 2), "")
    return Profile(entity.uri, entity.kind, country, attributes, ids)


def is_profile(entity: Entity) -> bool:
    return entity.kind in TYPES and bool(ENTITY_URI.fullmatch(entity.uri))


def staged(dcr: Dcr) -> Staged:
    """Refuses what a steward could not be shown in full, since applying the request would apply that too."""
    if not dcr.changes:
        return Staged("", [], None)
    (entity, items), *others = dcr.changes.items()
    if others or not ENTITY_URI.fullmatch(entity):
        raise Failure("This change request is not about exactly one profile. Decide it in Reltio.", retry=False)
    changes: dict[str, Change] = {}
    created = None
    for item in items:
        if item.type == "CREATE_ENTITY":
            created = shaped(item.new_value, Entity)
            old, new = {}, _texts(created.attributes)
        elif item.type in ("INSERT_ATTRIBUTE", "UPDATE_ATTRIBUTE", "DELETE_ATTRIBUTE"):
            # A path alternates between names and the ids of values.
            name = ".".join(item.attribute_path.split("/")[::2])
            old, new = (_texts({name: _listed(each)}) for each in (item.old_value, item.new_value))
            old = old if old or new else {name: ""}
        else:
            raise Failure(f"This change request holds a {item.type[:40]}. Decide it in Reltio.", retry=False)
        for name in old | new:
            first = changes.get(name, Change(name, "", ""))
            if first.new and new.get(name, first.new) != first.new:
                raise _several(name)
            changes[name] = Change(name, first.old or old.get(name, ""), first.new or new.get(name, ""))
    return Staged(entity, list(changes.values()), created)


def _listed(value: Any) -> list[Stored]:
    return shaped(value if isinstance(value, list) else [value] if value else [], list[Stored])


def _texts(attributes: Mapping[str, list[Stored]]) -> dict[str, str]:
    for name, values in walk(attributes):
        if len(values) > 1:
            raise _several(name)
    return {name: text(values[0].value) for name, values in _simple(attributes).items()}


def _several(name: str) -> Failure:
    return Failure(f"This change request gives {name[:100]} several values. Decide it in Reltio.", retry=False)
