"""`link_types`."""

from dataclasses import replace

from tracker.configfile.document import Node
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Shape, plain
from tracker.models import LinkType
from tracker.models.link_types import BUNDLED

LINK_TYPE = Shape("link type", plain(LinkType, "name", "complement"), ("name",))


def _as_mapping(node: Node) -> Node:
    if isinstance(node.value, dict):
        return node
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise node.place.error("Each link type is a pair, like [blocks, is blocked by].")
    return replace(node, value=dict(zip(LINK_TYPE.keys, node.value, strict=True)))


def _read(node: Node) -> list[Entry]:
    if isinstance(node.value, list):
        node = replace(node, value=[_as_mapping(each) for each in node.value])
    return LINK_TYPE.read_list(node)


def _apply(run: Run, entries: list[Entry]) -> None:
    for entry in entries:
        if "complement" not in entry.values:
            raise entry.place.error(f"The link type {entry.name!r} needs a complement: its text from the other end.")
        if not LinkType.objects.filter(name=entry.values["complement"], complement=entry.name).exists():
            run.change.save(run.fill(LinkType.objects.filter(name=entry.name).first() or LinkType(), entry))


def _stored() -> list[Entry]:
    return [LINK_TYPE.describe(each) for each in LinkType.objects.all()]


def _exported() -> list[Entry]:
    return [entry for entry in _stored() if BUNDLED.get(entry.name) != entry.values["complement"]]


LINK_TYPES = Section("link_types", _read, _apply, _stored, _exported)
