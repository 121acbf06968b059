"""Limits from configuration files. They need no approval, and so must never undo one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from limits import drafting
from limits.actions.versions import Revision, store
from limits.models import Cube, Declaration, Limit, LimitVersion
from limits.queries.fitting import check_fit, meant_by, refuse_overlap
from limits.terms import Terms, as_data
from tracker.common import exactjson, sql
from tracker.common.errors import Refusal
from tracker.common.schedules import today
from tracker.public.config import Change

# To edit the terms on the right would also undo an approved change of the one on the left.
_BOUND_UP = {
    "kpi_type": ("values",),
    "values": ("kpi_type",),
    "warning_threshold": ("warning_values",),
    "warning_values": ("warning_threshold",),
    "rate": ("polling",),
    "increases": drafting.UNDER_INCREASES,
}


@dataclass(eq=False)
class Declared:
    """One entry of a file."""

    cube: Cube
    said: drafting.Said
    locate: Callable[[Refusal], Refusal]
    """Makes a refusal point at the entry."""

    @cached_property
    def data(self) -> dict[str, Any]:
        return {name: as_data(value) for name, value in self.said.items()}

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise self.locate(refusal) from None


def declare(change: Change, entries: Sequence[Declared]) -> list[str]:
    """Create or change these limits. Returns a remark for each that is not left as its entry says."""
    shelf = _Shelf({entry.cube.pk for entry in entries})
    matches = shelf.match(entries)
    revisions, outcomes = [], []
    remarks: list[str] = []
    for entry in entries:
        limit = matches.get(entry)
        before = shelf.terms[limit.pk] if limit else None
        last = shelf.declarations.get(limit.pk) if limit else None
        with entry.blamed():
            edits = _edits(entry, before, last)
            after = before if before and not edits else drafting.draft(edits, before)
            if after != before:
                check_fit(entry.cube, after)
                limit = limit or Limit(cube=entry.cube)
                revisions.append(
                    Revision(limit, after, LimitVersion.Cause.CHANGE if before else LimitVersion.Cause.CREATE)
                )
        remarks += _remarks(entry, before, after)
        outcomes.append((entry, limit, after, last))

    standing = shelf.untouched_by(matches)
    for entry, _, after, _ in outcomes:
        with entry.blamed():
            refuse_overlap(after, standing[entry.cube.pk, after.name])
        standing[entry.cube.pk, after.name] += [] if after.retired else [after]
    store(change.actor, revisions)

    news = {}
    for entry, limit, after, last in outcomes:
        now = (last.said if last else {}) | entry.data, after.as_data()
        if limit and not (last and now == (last.said, last.found)):
            news[limit.pk] = now
    sql.run("DELETE FROM limits_declaration WHERE limit_id = ANY(%s::bigint[])", sql.array([*news, *shelf.outgrown]))
    sql.copy("limits_declaration (limit_id, said, found)", ((pk, *map(exactjson.dumps, news[pk])) for pk in news))
    return remarks


class _Shelf:
    """The stored limits of some cubes, and what files last said of them."""

    def __init__(self, cube_ids: set[int]) -> None:
        limits = [*Limit.objects.filter(cube__in=cube_ids).order_by("retired", "start_date")]
        self.declarations = Declaration.objects.in_bulk([limit.pk for limit in limits])
        self.declarations |= _as_first_approved([each for each in limits if each.pk not in self.declarations])
        self.terms: dict[int, Terms] = {}
        self.outgrown: list[int] = []
        """Retired limits whose entries now stand for another."""
        self._live: dict[tuple[int, str], list[Limit]] = defaultdict(list)
        self._declared: dict[tuple[int, str], list[Limit]] = defaultdict(list)
        self._retired: dict[tuple[int, str], list[Limit]] = defaultdict(list)
        for limit in limits:
            self.terms[limit.pk] = limit.terms
            (self._retired if limit.retired else self._live)[limit.cube_id, limit.name].append(limit)
            if last := self.declarations.get(limit.pk):
                self._declared[limit.cube_id, last.said["name"]].append(limit)

    def match(self, entries: Sequence[Declared]) -> dict[Declared, Limit]:
        """The limit that each entry is about. The surest ways of telling go first, and a limit has one entry."""
        matches: dict[Declared, Limit] = {}
        taken: set[int] = set()
        ways = [
            (self._live, self._repeated),
            (self._declared, self._last_declared),
            (self._retired, self._repeated),
            (self._live, self._starting_alike),
            (self._live, self._overlapped),
            (self._declared, self._overlapped),
        ]
        for index, way in ways:
            for entry in entries:
                if entry not in matches:
                    free = [each for each in index[entry.cube.pk, entry.said["name"]] if each.pk not in taken]
                    if free and (limit := way(entry, free)):
                        taken.add(limit.pk)
                        if self._is_outgrown(entry, limit):
                            self.outgrown.append(limit.pk)
                        else:
                            matches[entry] = limit
        return matches

    def untouched_by(self, matches: dict[Declared, Limit]) -> dict[tuple[int, str], list[Terms]]:
        taken = {limit.pk for limit in matches.values()}
        left = {key: [self.terms[each.pk] for each in live if each.pk not in taken] for key, live in self._live.items()}
        return defaultdict(list, left)

    def _repeated(self, entry: Declared, limits: list[Limit]) -> Limit | None:
        return next((each for each in limits if not _differences(entry, self.terms[each.pk])), None)

    def _last_declared(self, entry: Declared, limits: list[Limit]) -> Limit | None:
        def key(said: dict[str, Any]) -> tuple[Any, Any]:
            return said.get("polling"), said.get("start_date")

        return next((each for each in limits if key(self.declarations[each.pk].said) == key(entry.data)), None)

    def _starting_alike(self, entry: Declared, limits: list[Limit]) -> Limit | None:
        return self._overlapped(entry, [each for each in limits if each.start_date == entry.said.get("start_date")])

    def _overlapped(self, entry: Declared, limits: list[Limit]) -> Limit | None:
        with entry.blamed():
            return meant_by(entry.said, limits)

    def _is_outgrown(self, entry: Declared, limit: Limit) -> bool:
        """Whether the entry has been edited since its author was told of the retirement."""
        last = self.declarations.get(limit.pk)
        return bool(last and last.found["retired"] and last.said | entry.data != last.said)


def _as_first_approved(undeclared: list[Limit]) -> dict[int, Declaration]:
    """A limit that no file has declared may still be in an old export, so its later changes are protected too."""
    changed = [limit.pk for limit in undeclared if limit.version > 1 and not limit.retired]
    first = LimitVersion.objects.filter(limit__in=changed, number=1).values_list("limit", "data")
    return {pk: Declaration(said=data, found=data) for pk, data in first}


def _differences(entry: Declared, terms: Terms) -> list[str]:
    return [name for name, value in entry.said.items() if value != getattr(terms, name)]


def _edits(entry: Declared, terms: Terms | None, last: Declaration | None) -> drafting.Said:
    """What the entry says anew, less what would undo a change that was approved since it was last applied."""
    if terms is None or last is None:
        return entry.said
    edited = {
        name for name in _differences(entry, terms) if name not in last.said or last.said[name] != entry.data[name]
    }
    if terms.retired or not edited:
        return {}
    approved = {name for name, value in terms.as_data().items() if value != last.found[name]}
    if not _is_raised(terms):
        approved.discard("increases")
    return {name: entry.said[name] for name in edited.difference(approved, *(_BOUND_UP.get(k, ()) for k in approved))}


def _is_raised(terms: Terms) -> bool:
    return any(each.end_date >= today() for each in terms.increases)


def _remarks(entry: Declared, before: Terms | None, after: Terms) -> Iterator[str]:
    title = f"! limit {entry.said['name']} of {entry.cube}"
    if after.retired:
        yield f"{title} stays retired, as was approved. Take it out of the file."
    elif kept := _differences(entry, after):
        listed = ", ".join(f"{name}: {exactjson.dumps(as_data(getattr(after, name)))}" for name in kept)
        yield f"{title} keeps what was approved ({listed}). Bring the file up to date, and it can change that again."
    if before and _is_raised(before) and not after.increases:
        yield f"{title} has new terms, which end its temporary increase."
