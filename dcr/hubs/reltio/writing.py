"""An approval's changes, as the bodies that Reltio takes."""

from collections.abc import Iterable, Sequence
from typing import Any

from dcr.hubs.protocol import ONEKEY, OWN_ID_KIND, Approval, Change, VendorId
from dcr.hubs.reltio import reading
from dcr.hubs.reltio.reading import COUNTRY, ENTITY_TYPES, OUR_CROSSWALK, Crosswalk, Entity, Sources


def own_ids(type: str, ids: Iterable[VendorId]) -> list[str]:
    """Reltio merges entities that share a crosswalk, so a professional must not get their workplace's id."""
    return [each.value for each in ids if each.kind == OWN_ID_KIND[type]]


def _named(crosswalk: Crosswalk) -> dict[str, str]:
    table = {"sourceTable": crosswalk.source_table} if crosswalk.source_table else {}
    return {"type": crosswalk.type, "value": crosswalk.value, **table}


def _graft(attributes: dict[str, Any], path: Sequence[str], text: str) -> None:
    for step in path[:-1]:
        attributes = attributes.setdefault(step, [{"value": {}}])[0]["value"]
    attributes[path[-1]] = [{"value": text}]


class Writing:
    def __init__(self, approval: Approval, sources: Sources) -> None:
        self._approval, self._sources = approval, sources

    def _crosswalk(self, source: str, entity: Entity) -> Crosswalk:
        approval, type = self._approval, self._sources.theirs(source)
        if source == ONEKEY and (ids := own_ids(approval.proposal.type, approval.vendor_ids)):
            return Crosswalk(type, ids[0])
        made_up = Crosswalk(type, OUR_CROSSWALK + approval.request.partition("/")[2])
        return next((each for each in entity.crosswalks if each.type == type), made_up)

    def creation(self) -> list[dict[str, Any]]:
        """A new entity has one source: the vendor, if it covers anything. The rest is added once the entity exists."""
        approval, proposal = self._approval, self._approval.proposal
        changes = [each for each in proposal.changes if each.new]
        source = ONEKEY if any(approval.source_of(each.attribute) == ONEKEY for each in changes) else approval.source
        attributes = {COUNTRY: [{"value": proposal.country}]}
        for attribute, _, new in changes:
            if approval.source_of(attribute) == source:
                _graft(attributes, attribute.split("."), new)
        crosswalks = [_named(self._crosswalk(source, Entity()))]
        return [{"type": ENTITY_TYPES + proposal.type, "attributes": attributes, "crosswalks": crosswalks}]

    def update(self, entity: Entity, changes: Iterable[Change]) -> list[dict[str, Any]]:
        """A source's own value is replaced. Otherwise the new one goes beside those of other sources."""
        held, profile = dict(reading.walk(entity.attributes)), reading.profile(entity, self._sources)
        steps: list[dict[str, Any]] = []
        additions: dict[tuple[str, str], dict[str, Any]] = {}
        for attribute, _, new in changes:
            name, source = profile.spelling(attribute), self._approval.source_of(attribute)
            provided = [(stored, each) for stored in held.get(name, []) for each in entity.providers(stored)]
            own = [(stored, each) for stored, each in provided if each.type == self._sources.theirs(source)]
            if not new:
                steps += [
                    {"type": "DELETE_ATTRIBUTE", "uri": stored.uri, "crosswalk": _named(each)}
                    for stored, each in provided
                ]
            elif own:
                stored, each = own[0]
                if reading.text(stored.value) != new:
                    step = {"type": "UPDATE_ATTRIBUTE", "uri": stored.uri, "newValue": {"value": new}}
                    steps.append(step | {"crosswalk": _named(each)})
            else:
                path = name.split(".")
                depth = max(n for n in range(len(path)) if not n or ".".join(path[:n]) in held)
                parent = held[".".join(path[:depth])][0].uri if depth else f"{entity.uri}/attributes"
                _graft(additions.setdefault((parent, source), {}), path[depth:], new)
        for (parent, source), attributes in additions.items():
            crosswalk = _named(self._crosswalk(source, entity))
            steps += [
                {"type": "INSERT_ATTRIBUTE", "uri": f"{parent}/{name}", "newValue": values, "crosswalk": crosswalk}
                for name, values in attributes.items()
            ]
        return steps
