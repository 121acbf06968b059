"""What needs a user now. Each need is a filter on items, so its count is that of the list which it opens."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tracker.access import Access
from tracker.blueprints import SYSTEM
from tracker.common import sql
from tracker.models import Item
from tracker.models.notifications import Reason
from tracker.models.reports import Holding
from tracker.queries import lists, notifications
from tracker.queries.filters import ItemFilter
from tracker.queries.reports.shapes import Filter
from tracker.queries.search import quoted

SHOWN = 5
_MOST_CANDIDATES = 5000


class Need(NamedTuple):
    name: str
    title: str
    filter: Callable[[Access], Filter | None]
    """Narrows the open items that are not snoozed. None where this is no concern of the user's."""
    tone: str = ""
    candidates: Callable[[Access], list[int] | None] = lambda access: None
    """The ids of all items that might match, where that is known and spares a look at all the others."""


class Found(NamedTuple):
    need: Need
    filter: Filter
    total: lists.Total
    newest: list[Item]


def to_work_on(builtin: str, *roles: str) -> Callable[[Access], Filter | None]:
    """What the user may work on a built-in tracker: in the queues of these roles, or else in any."""

    def wanted(access: Access) -> Filter | None:
        tracker = access.catalog.builtin.get(builtin)
        audiences = {each for each, queue in access.places if tracker and queue.tracker_id == tracker.pk}
        if not tracker or not (worked := set(filter(access.works, audiences))):
            return None
        queues = " or ".join(f"queue:{quoted(access.catalog.queue_with_role(builtin, role).name)}" for role in roles)
        conditions = [queues and f"({queues})", "" if worked == audiences else "is:workable"]
        return {"tracker": tracker.name, "q": " ".join(filter(None, conditions))}

    return wanted


def _for_workers(**wanted: str) -> Callable[[Access], Filter | None]:
    return lambda access: wanted if any(map(access.works, access.audiences)) else None


def _held_by(*holders: int) -> list[int] | None:
    """Those that the tallies know of, and all that have changed since. None if that is too many to help."""
    rows = sql.run(
        """
        SELECT item_id FROM tracker_holding WHERE holder = ANY(%s::bigint[])
        UNION ALL SELECT unnest(items) FROM tracker_change WHERE position IS NULL
        UNION ALL SELECT unnest(items) FROM tracker_change
        WHERE position > (SELECT coalesce(max(position), 0) FROM tracker_tallied)
        LIMIT %s
        """,
        sql.array(holders),
        _MOST_CANDIDATES + 1,
    )
    return [pk for (pk,) in rows] if len(rows) <= _MOST_CANDIDATES else None


def _mine(access: Access) -> list[int] | None:
    return _held_by(notifications.reader(access), *(-pk for pk in access.groups))


_needs = {
    need.name: need
    for need in (
        Need("approval", "Awaiting my approval", _for_workers(approval="me"), "warn"),
        Need("mine", "Mine", _for_workers(assigned="me", q="is:workable"), candidates=_mine),
        Need("overdue", "Overdue", _for_workers(overdue="true", q="is:workable"), "bad"),
        Need(
            "urgent",
            "Urgent and unassigned",
            _for_workers(assigned="nobody", q="severity>=high is:workable"),
            "bad",
            lambda access: _held_by(Holding.URGENT),
        ),
        Need("system", "System faults", to_work_on(SYSTEM.key), "bad"),
    )
}


def register_need(need: Need) -> None:
    """Call it as the app starts."""
    _needs[need.name] = need


def needs(access: Access) -> Iterator[Found]:
    """Those that concern the user, also where nothing is waiting."""
    counts = lists.Counts()
    for need in _needs.values():
        if (given := need.filter(access)) is not None:
            given = {"state": "open", "snoozed": "false"} | {name: value for name, value in given.items() if value}
            yield _found(need, given, access, counts)


def _found(need: Need, given: Filter, access: Access, counts: lists.Counts) -> Found:
    wanted = ItemFilter.parse(given)
    if not counts.by_queue(access, wanted).total():
        return Found(need, given, lists.Total(0, True), [])
    ids, total = lists.counted(access, wanted, SHOWN, counts, among=need.candidates(access))
    return Found(need, given, total, list(access.items().filter(pk__in=ids).order_by("-pk")))


def mentions(access: Access) -> tuple[int, list[dict[str, Any]]]:
    """How many are unread, and the newest of those."""
    unread = notifications.notices(access).filter(reason=Reason.MENTIONED, read=False)
    return unread.count(), notifications.notice_rows(access, unread.order_by("-pk")[:SHOWN])
