"""One turn of the hub: what changed, and the reads that its viewers share."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import clock
from tracker.queries.filters import ItemFilter
from tracker.queries.lists import Counts
from tracker.queries.sieve import Sieve

T = TypeVar("T")

# How long all other viewers wait for one search.
PATIENCE_SECONDS = 0.1


class Round:
    """`changed` is read before the catalog and the items, so whatever a round misses is in the next one's."""

    def __init__(
        self, changed: frozenset[int], catalog: Catalog, patience: float = PATIENCE_SECONDS, sieve: Sieve | None = None
    ) -> None:
        self.sieve = sieve or Sieve()
        self.changed, self.catalog, self.patience, self.at = changed, catalog, patience, clock.now()
        self._results: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._results:
            self._results[key] = compute()
        result: T = self._results[key]
        return result

    @cached_property
    def counts(self) -> Counts:
        return Counts()


def sight(access: Access, wanted: ItemFilter) -> Hashable:
    """Equal for viewers to whom a filter gives the same items."""
    return wanted.sight(access)
