"""What trackers, queues and transitions have in common: an owner, groups and an order."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Model

from tracker.catalog import Catalog
from tracker.configfile import values
from tracker.configfile.document import Node
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape
from tracker.configfile.values import Name
from tracker.models import Queue, Resolution, Transition
from tracker.models.rules import RoutingRule
from tracker.models.workflow import Owned

Ordered = Queue | Transition | Resolution | RoutingRule

DESCRIBED = ("name", "display_name", "description")

_OWNER = Shape("owner", {"user": Key(Name.read), "group": Key(Name.read)})


def _read_owner(node: Node) -> dict[str, Name] | Name | None:
    if not isinstance(node.value, dict):
        return values.optional_name(node)
    owner = _OWNER.read(node).values
    if len(owner) != 1:
        raise node.place.error("The owner is either {user: NAME} or {group: NAME}.")
    return owner


OWNER = Key(_read_owner)


def fill_owner(run: Run, row: Owned, entry: Entry) -> None:
    if "owner" not in entry.values:
        return
    owner = entry.values["owner"] or {}
    if isinstance(owner, Name):
        owner.look_up("user or group", {**run.users, **run.groups})
        if owner in run.users and owner in run.groups:
            raise owner.place.error(
                f"{owner!r} is both a user and a group. Write {{user: {owner}}} or {{group: {owner}}}."
            )
        owner = {"user" if owner in run.users else "group": owner}
    row.owner_user = owner["user"].look_up("user", run.users) if "user" in owner else None
    row.owner_group = owner["group"].look_up("group", run.groups) if "group" in owner else None


def stored_owner(row: Owned, catalog: Catalog) -> dict[str, str] | None:
    if row.owner_user_id:
        return {"user": catalog.people[row.owner_user_id].name}
    return {"group": catalog.groups[row.owner_group_id]} if row.owner_group_id else None


def fill_reference(row: Model, entry: Entry, key: str, noun: str, known: Mapping[str, Model]) -> None:
    if key in entry.values:
        name = entry.values[key]
        setattr(row, key, name.look_up(noun, known) if name else None)


def apply_groups(run: Run, row: Queue | Transition, codename: str, entry: Entry) -> None:
    if "groups" in entry.values:
        run.change.grant(row, codename, run.find_groups(entry.values["groups"]))


def group_names(ids: Iterable[int] | None, catalog: Catalog) -> frozenset[str]:
    return frozenset(catalog.groups[pk] for pk in ids or ())


def arrange(listed: Sequence[Ordered], stored: Sequence[Ordered]) -> None:
    """A list that names every stored row sets the order. Any other only adds its new rows at the end."""
    new = [row for row in listed if row.pk is None]
    if len(listed) - len(new) == len(stored) and list(listed) != [*stored, *new]:
        numbered = enumerate(listed)
    else:
        numbered = enumerate(new, max((row.position + 1 for row in stored), default=0))
    for position, row in numbered:
        row.position = position
