"""A view's items in groups, by sym or by queue."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.errors import Invalid, TooLarge
from tracker.common.web import whole_number
from tracker.models import Severity
from tracker.queries import lists, patience
from tracker.queries.views import ItemView

# Groups are found among this many of the first matches. Their counts take in all.
MOST_GROUPED = 10_000
MOST_GROUPS = 1000


class Member(NamedTuple):
    key: Any
    """A sym, or a queue's id."""
    severity: int


@dataclass(frozen=True)
class Group:
    key: str
    label: str
    count: int
    severity: str
    """Its worst."""
    ids: list[int]

    @property
    def described(self) -> dict[str, Any]:
        return {"key": self.key, "label": self.label, "count": self.count, "severity": self.severity}


def members(access: Access, view: ItemView, ids: list[int]) -> dict[int, Member]:
    rows = access.items().filter(pk__among=set(ids)).values_list("pk", view.group, "severity")
    return {pk: Member(key, severity) for pk, key, severity in rows}


def is_by_size(view: ItemView) -> bool:
    """Whether the largest group comes first."""
    return view.group == "sym" and all(column.name != "sym" for column in view.sort.columns)


def gather(
    access: Access, view: ItemView, found: Mapping[int, Member], counts: lists.Counts | None
) -> tuple[list[Group], int]:
    """The first groups, and how many there are. Given `counts`, the items are only some of those that match."""
    ids: dict[Any, list[int]] = defaultdict(list)
    for pk, member in found.items():
        ids[member.key].append(pk)
    labels = _queue_labels(access, view) if view.group == "queue" else {key: key or "No sym" for key in sorted(ids)}
    keys = [key for key in labels if key in ids]
    if is_by_size(view):
        keys.sort(key=lambda key: -len(ids[key]))
    elif (view.group, True) in view.sort.columns:
        keys.reverse()
    keys = keys[:MOST_GROUPS]
    exact = lists.group_counts(access, view.wanted, view.group, keys, counts) if counts else {}
    worst = {key: Severity(max(found[pk].severity for pk in ids[key])).label for key in keys}
    return [Group(str(key), labels[key], exact.get(key, len(ids[key])), worst[key], ids[key]) for key in keys], len(ids)


def _queue_labels(access: Access, view: ItemView) -> dict[int, str]:
    return {
        queue.pk: queue.label if view.wanted.tracker else f"{tracker.label} · {queue.label}"
        for tracker in access.trackers
        for queue in access.catalog.queues_of[tracker.pk]
    }


def ids_in(access: Access, view: ItemView, key: str, most: int) -> list[int]:
    """Every item of one group."""
    if not view.group:
        raise Invalid("This view has no groups.")
    exactjson.check_text(key, "A group's key")
    value = key if view.group == "sym" else whole_number(key, "A queue's key", 1, lists.MAX_ID)
    with patience.limited():
        ids = list(view.wanted.matching(access).filter(**{view.group: value}).values_list("pk", flat=True)[: most + 1])
    if len(ids) > most:
        raise TooLarge(f"Up to {most:,} items can be ticked. Filter the list to this group, and select all that match.")
    return ids
