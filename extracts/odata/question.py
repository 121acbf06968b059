"""All that a request asks of a feed's rows, checked and compiled."""

from dataclasses import dataclass, replace
from typing import Any, Self

from extracts.models import Snapshot
from extracts.odata import syntax
from extracts.odata.errors import Unsupported
from extracts.odata.expressions import Compiler, SortKey
from extracts.odata.options import FOR_ROWS, Options
from extracts.odata.schema import Feed, Property


@dataclass(frozen=True)
class Question:
    feed: Feed
    selected: tuple[Property, ...]
    condition: str | None
    sort_keys: list[SortKey]
    values: dict[str, Any]
    skip: int
    top: int | None
    counted: bool

    @classmethod
    def of(cls, feed: Feed, options: Options) -> Self:
        options.allow(*FOR_ROWS)
        given, compiler = options.given, Compiler(feed, options.alias)
        return cls(
            feed,
            _selected(feed, given["$select"]) if "$select" in given else feed.properties,
            compiler.condition(given["$filter"]) if "$filter" in given else None,
            compiler.sort_keys(given["$orderby"]) if "$orderby" in given else [],
            compiler.values,
            options.number("$skip") or 0,
            options.number("$top"),
            options.flag("$count"),
        )

    def over(self, snapshots: list[Snapshot]) -> Self:
        """Without its sort keys if they ask for the order in which these rows are stored, which needs no sorting."""
        entity, day, row = (each.term for each in self.feed.key)
        settled = {day} if len({each.cut_off for each in snapshots}) == 1 else set()
        if len(snapshots) == 1:
            settled.add(entity)
        for key in self.sort_keys:
            if key == SortKey(entity, descending=False):
                settled |= {entity, day}
            elif key == SortKey(row, descending=False) and entity in settled:
                break
            elif key.term not in settled:
                return self
        return replace(self, sort_keys=[])


def _selected(feed: Feed, text: str) -> tuple[Property, ...]:
    listed = syntax.parse("select", text, "$select").children
    if not all(isinstance(name, str) for name in listed):
        raise Unsupported("Options inside $select are not supported.")
    chosen = (each for name in listed for each in (feed.properties if name == "*" else [feed.named(str(name))]))
    return tuple(dict.fromkeys(chosen))
