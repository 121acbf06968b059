"""Tries many filters on a few items in one statement. Building a query costs far more than running it on them."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db import connection
from django.db.models import IntegerField
from django.db.models.expressions import RawSQL

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.models import Item
from tracker.queries.filters import ItemFilter


def takes(wanted: ItemFilter) -> bool:
    """Whether it reads only the item's own row. A search may also be slow, or change with the time."""
    return not (wanted.q or wanted.approval or wanted.tag)


class Sieve:
    """Answers for every filter that it was asked about the time before, since the same are likely to ask again."""

    def __init__(self) -> None:
        self._catalog: Catalog | None = None
        self._ids: frozenset[int] | None = None
        self._asked: dict[Hashable, tuple[str, Sequence[Any]]] = {}
        self._conditions: dict[Hashable, tuple[str, Sequence[Any]]] = {}
        self._found: dict[Hashable, dict[int, Item]] = {}

    def among(self, access: Access, wanted: ItemFilter, ids: frozenset[int]) -> dict[int, Item]:
        """As `lists.among`, for a filter that it `takes`. Items are read once for one and the same `ids` object."""
        if access.catalog is not self._catalog:
            self._catalog, self._ids, self._asked = access.catalog, None, {}
        if ids is not self._ids:
            self._ids, self._conditions, self._asked, self._found = ids, self._asked, {}, {}
        sight = wanted.sight(access)
        if sight not in self._conditions:
            self._conditions[sight] = _condition(access, wanted)
        self._asked[sight] = self._conditions[sight]
        if sight not in self._found:
            self._found |= self._read([each for each in self._conditions if each not in self._found], ids)
        return self._found[sight]

    def _read(self, sights: list[Hashable], ids: Collection[int]) -> dict[Hashable, dict[int, Item]]:
        conditions = [self._conditions[sight] for sight in sights]
        tests = ", ".join(f"({text})" for text, _ in conditions)
        params = [param for _, each in conditions for param in each]
        passed = RawSQL(f"array_positions(ARRAY[{tests}], true)", params, ArrayField(IntegerField()))
        items = Item.objects.filter(pk__among=ids).annotate(passed=passed).filter(passed__len__gt=0)
        found: dict[Hashable, dict[int, Item]] = {sight: {} for sight in sights}
        for item in items.order_by("pk"):
            for place in item.passed:
                found[sights[place - 1]][item.pk] = item
        return found


def _condition(access: Access, wanted: ItemFilter) -> tuple[str, Sequence[Any]]:
    """The filter's own query, visibility included, less all but its WHERE."""
    query = wanted.matching(access).query
    try:
        text, params = query.get_compiler(connection=connection).compile(query.where)
    except EmptyResultSet:
        return "false", []
    except FullResultSet:
        return "true", []
    return text, params
