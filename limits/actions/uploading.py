"""Proposing many limits at once, from a spreadsheet."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db import transaction

from limits import drafting, sheets
from limits.actions.proposals import Kind, Wish, already_proposed, open_proposals, require_proposer, wish
from limits.models import Cube, Proposal
from limits.queries.cubes import known_cube
from limits.queries.fitting import Namesakes, meant_by, refuse_overlap
from limits.queries.proposals import may_propose
from limits.terms import Terms
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Invalid, Refusal
from tracker.common.schedules import today
from tracker.public.items import Access, catalog, reporting_hook_faults

MOST_FAULTS = 20


class Uploaded(NamedTuple):
    proposals: list[Proposal]
    unchanged: list[int]
    """The numbers of the rows that only repeat their limit, or a pending proposal."""
    skipped: list[str]


class BadRows(Invalid):
    code = "invalid_rows"

    def __init__(self, faults: list[str]) -> None:
        self.faults = faults[:MOST_FAULTS]
        if more := len(faults[MOST_FAULTS:]):
            self.faults.append(f"{more:,} more rows have faults.")
        super().__init__(" ".join(["Nothing was proposed.", *self.faults]))


def require_any_cube(access: Access) -> None:
    access.require_write()
    if not (access.unrestricted or may_propose(access)):
        raise Forbidden("You may not propose limits on any cube.")


@reporting_hook_faults
def upload_limits(
    actor: Actor, data: bytes, decimal_mark: str | None = None, date_order: str | None = None
) -> Uploaded:
    """A proposal for each row that says something new. One bad row refuses them all."""
    require_any_cube(Access(actor))
    sheet = sheets.read_sheet(data, decimal_mark, date_order)
    with transaction.atomic():
        access = Access(actor, catalog.hold())
        wishes = _Reader(access, sheet).wishes()
        waiting = already_proposed(access, list(wishes.values()))
        new = {row: each for row, each in wishes.items() if each.after != each.before and each.key not in waiting}
        made = open_proposals(access, list(new.values())) if new else []
    return Uploaded(made, [row for row in wishes if row not in new], sheet.skipped)


class _Reader:
    def __init__(self, access: Access, sheet: sheets.Sheet) -> None:
        self._access, self._rows = access, sheet.rows
        self._cubes: dict[tuple[str, str], Cube] = {}
        self._faults: dict[int, str] = {}
        names = {str(cells.get("name")) for cells in sheet.rows.values()}
        self._namesakes = Namesakes(may_propose(access), [name for name in names if "\0" not in name])

    def wishes(self) -> dict[int, Wish]:
        wishes = {}
        for row, cells in self._rows.items():
            try:
                wishes[row] = self._wish(cells)
            except Refusal as refusal:
                self._faults[row] = refusal.detail
        self._compare(wishes)
        if self._faults:
            raise BadRows([f"Row {row}: {fault}" for row, fault in sorted(self._faults.items())])
        return wishes

    def _wish(self, cells: dict[str, Any]) -> Wish:
        if missing := [name for name in sheets.KEY_COLUMNS if not cells.get(name)]:
            raise Invalid(f"It needs a {missing[0]}.")
        action = (cells.get("action") or "").casefold()
        if action not in ("", *Kind.values):
            raise Invalid(f"action is empty or one of {', '.join(Kind.values)}, not {action[:40]!r}.")
        cube, said = self._cube(cells["server"], cells["cube"]), drafting.read(sheets.written(cells))
        sought = said
        if action == Kind.INCREASE:
            start = max(said.get("start_date") or today(), today())
            sought = {**said, "start_date": start, "end_date": start}
        limit = None if action == Kind.CREATE else meant_by(sought, self._namesakes.of(cube.pk, said["name"]))
        if action not in ("", Kind.CREATE) and limit is None:
            raise Invalid(f"{cube} has no limit {said['name']!r} of that polling and those dates.")
        if limit and action == Kind.INCREASE:
            said = _increase_in(said, limit.terms)
        kind = action or (Kind.CHANGE if limit else Kind.CREATE)
        return wish(kind, cube, limit, said, cells.get("reason") or "")

    def _cube(self, server: str, name: str) -> Cube:
        if (server, name) not in self._cubes:
            self._cubes[server, name] = known_cube(self._access, server, name)
        require_proposer(self._access, self._cubes[server, name])
        return self._cubes[server, name]

    def _compare(self, wishes: dict[int, Wish]) -> None:
        """Fault the rows that could not all be approved."""
        first_rows: dict[int, int] = {}
        for row, each in wishes.items():
            if each.limit and (first := first_rows.setdefault(each.limit.pk, row)) != row:
                self._faults[row] = f"Row {first} is about the same limit. For a new one, give the action create."
        planned: dict[tuple[int, str], list[Terms]] = defaultdict(list)
        for row, each in wishes.items():
            key = each.cube.pk, each.after.name
            untouched = [limit.terms for limit in self._namesakes.of(*key) if limit.pk not in first_rows]
            try:
                refuse_overlap(each.after, untouched + planned[key])
            except Refusal as refusal:
                self._faults.setdefault(row, refusal.detail)
            planned[key] += [] if each.after.retired else [each.after]


def _increase_in(said: drafting.Said, terms: Terms) -> drafting.Said:
    """The row may be a copy of the limit's own, whose start date must not backdate the increase."""
    kept = {"values", "end_date"} | ({"start_date"} if terms.start_date > today() else set())
    return {name: value for name, value in said.items() if name in kept or value != getattr(terms, name)}
