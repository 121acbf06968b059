"""Orders of items, and cursors into them."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, NamedTuple, Self

import msgspec
from django.db.models import BigIntegerField, F, Func, OrderBy, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, Left, NullIf

from tracker.catalog import Catalog
from tracker.common import exactjson, sql, words
from tracker.common.errors import Invalid
from tracker.models import Item
from tracker.queries.search import payload, syntax
from tracker.queries.search.fields import TIMES, suggestion
from tracker.queries.search.text import Sql, folded

MOST_COLUMNS = 4
GROUPS = ("sym", "queue")
# A cursor holds the last row's keys, and has to fit in an address.
_TEXT_LENGTH = 100
_Whole = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
_Instant = Annotated[datetime, msgspec.Meta(tz=True)]


class _Key(NamedTuple):
    value: F | Func
    kind: Any
    may_lack: bool = False
    """Items that lack it come last, in either direction."""


def _rank(column: str, ids: Sequence[int]) -> Func:
    text = "array_position({0}::bigint[], {1}::bigint)"
    return Sql(text, Value(sql.array(ids)), F(column), output_field=BigIntegerField())


def _by_name(names: Mapping[int, str]) -> list[int]:
    return sorted(names, key=lambda pk: (words.fold(names[pk]), pk))


def _trackers(catalog: Catalog) -> list[int]:
    return _by_name({pk: each.label for pk, each in catalog.trackers.items()})


def _queue(catalog: Catalog) -> _Key:
    """By tracker, and then as the workflow lists them."""
    return _Key(_rank("queue", [queue.pk for pk in _trackers(catalog) for queue in catalog.queues_of[pk]]), _Whole)


def _named(names: Mapping[int, str], column: str) -> Func:
    text = "{0}::jsonb ->> {1}::text"
    known = exactjson.dumps({pk: words.fold(name)[:_TEXT_LENGTH] for pk, name in names.items()})
    return Sql(text, Value(known), F(column), output_field=TextField())


def _assignee(catalog: Catalog) -> _Key:
    users = _named({pk: person.name for pk, person in catalog.people.items()}, "assignee_user")
    return _Key(Coalesce(users, _named(catalog.groups, "assignee_group")), str, may_lack=True)


def _resolution(catalog: Catalog) -> _Key:
    return _Key(_named({pk: each.name for pk, each in catalog.resolutions.items()}, "resolution"), str, may_lack=True)


def _text(value: F | Func) -> _Key:
    return _Key(NullIf(folded(Left(value, _TEXT_LENGTH)), Value(""), output_field=TextField()), str, may_lack=True)


_KEYS: dict[str, _Key | Callable[[Catalog], _Key]] = {
    "id": _Key(F("id"), _Whole),
    "tracker": lambda catalog: _Key(_rank("tracker", _trackers(catalog)), _Whole),
    "queue": _queue,
    "state": _Key(Sql("{0} IS NOT NULL", F("closed_at")), bool),
    # As it is spelt, so that item_sym gives the order.
    "sym": _Key(F("sym"), str),
    "key": _text(F("alertkey")),
    "summary": _text(F("summary")),
    "severity": _Key(F("severity"), _Whole),
    "assignee": _assignee,
    "resolution": _resolution,
    "alerts": _Key(F("issue_count"), _Whole),
    **{name: _Key(F(column), _Instant, name in ("closed", "last_alert")) for name, column in TIMES.items()},
    "overdue": _Key(F("overdue"), bool),
    "snoozed_until": _Key(F("snoozed_until"), _Instant, may_lack=True),
    "tags": _text(Sql("array_to_string({0}, ' ')", F("tags"), output_field=TextField())),
}
NAMES = tuple(_KEYS)
# An item's fields as REST names them.
_ALIASES = {"alertkey": "key", "issue_count": "alerts", **{column: name for name, column in TIMES.items()}}


class Column(NamedTuple):
    name: str
    descending: bool = False

    def keys(self, catalog: Catalog) -> list[_Key]:
        if key := _KEYS.get(self.name):
            return [key if isinstance(key, _Key) else key(catalog)]
        number, text = payload.sort_keys(syntax.path(self.name)[1:])
        return [_Key(number, Decimal, may_lack=True), _Key(text, str, may_lack=True)]


NEWEST = Column("id", descending=True)


def _column(given: str) -> Column:
    name = given.removeprefix("-")
    name = _ALIASES.get(name, name)
    if name not in _KEYS and not (name.startswith("payload.") and 1 < len(syntax.path(name)) <= exactjson.MAX_DEPTH):
        raise Invalid(
            f"There is no column {name[:40]!r} to sort by{suggestion(name, NAMES)} "
            f"There are: {', '.join(NAMES)}, payload.NAME.",
            code="invalid_sort",
        )
    return Column(name, given.startswith("-"))


@dataclass(frozen=True)
class Sort:
    """Items that tie come newest first."""

    columns: tuple[Column, ...] = ()

    @classmethod
    def parse(cls, text: str, group: str = "") -> Self:
        """From text such as `-severity,sym`. A group leads, in the direction that the text gives it, if any."""
        exactjson.check_text(text, "The sort", 1000)
        if group not in ("", *GROUPS):
            raise Invalid(f"Items are grouped by {' or '.join(GROUPS)}.", code="invalid_sort")
        given = [_column(each.strip()) for each in re.findall(r'(?:"[^"]*"|[^,])+', text) if each.strip()]
        if len(given) > MOST_COLUMNS:
            raise Invalid(f"A sort takes at most {MOST_COLUMNS} columns.", code="invalid_sort")
        columns = {group: Column(group)} if group else {}
        return cls(tuple((columns | {column.name: column for column in given}).values()))

    def __bool__(self) -> bool:
        return bool(self.columns)

    def __str__(self) -> str:
        return ",".join("-" * column.descending + column.name for column in self.columns)

    def _keys(self, catalog: Catalog) -> dict[str, tuple[_Key, bool]]:
        columns = [*self.columns, NEWEST]
        columns = columns[: [column.name for column in columns].index("id") + 1]
        keys = [(key, column.descending) for column in columns for key in column.keys(catalog)]
        return {f"key{index}": each for index, each in enumerate(keys)}

    def ordered(self, items: QuerySet[Item], catalog: Catalog, cursor: str | None = None) -> QuerySet[Item]:
        """In this order, and beyond the cursor if there is one."""
        keys = self._keys(catalog)
        items = items.alias(**{name: key.value for name, (key, _) in keys.items()})
        if cursor is not None:
            items = items.filter(_beyond(keys, _decoded(cursor, [key for key, _ in keys.values()])))
        return items.order_by(
            *(OrderBy(F(name), descending, nulls_last=key.may_lack or None) for name, (key, descending) in keys.items())
        )

    def cursors(self, ordered: QuerySet[Item], catalog: Catalog, limit: int) -> dict[int, str]:
        """The ids of the first items, each with the cursor that goes on after it."""
        rows = ordered.values_list(*(key.value for key, _ in self._keys(catalog).values()))[:limit]
        return {row[-1]: base64.urlsafe_b64encode(msgspec.json.encode(row)).decode().rstrip("=") for row in rows}


def _decoded(cursor: str, keys: list[_Key]) -> list[Any]:
    try:
        given = msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=list)
        values = [
            None if value is None and key.may_lack else msgspec.convert(value, key.kind)
            for key, value in zip(keys, given, strict=True)
        ]
        for value in values:
            if isinstance(value, Decimal) and not (value.is_finite() and abs(value.adjusted()) < 10_000):
                raise ValueError
            exactjson.check_value(value, "The cursor")
    except (ValueError, RecursionError, msgspec.MsgspecError):
        raise Invalid("The cursor does not belong to this sort.", code="invalid_cursor") from None
    return values


def _beyond(keys: dict[str, tuple[_Key, bool]], values: list[Any]) -> Q:
    """Later by the first key, or level on it and beyond by the rest."""
    beyond = Q(pk__in=[])
    for (name, (key, descending)), value in reversed(list(zip(keys.items(), values, strict=True))):
        lacking, later = Q(**{f"{name}__isnull": True}), f"{name}__{'lt' if descending else 'gt'}"
        if value is None:
            beyond = lacking & beyond
        else:
            # Written as a range, so that an index on the first key can start from the cursor.
            beyond = Q(**{f"{later}e": value}) & (Q(**{later: value}) | beyond)
            beyond = beyond | lacking if key.may_lack else beyond
    return beyond
