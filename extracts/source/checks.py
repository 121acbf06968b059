"""Why a staged load is refused, with its rows named."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from extracts import rules
from extracts.models import TradingEntity
from extracts.models.books import DECIMAL_PLACES, WHOLE_DIGITS
from extracts.source.layout import CONTRACTS, LAYOUTS, LISTED, LOTS, MOVEMENTS, Layout
from extracts.source.staging import Staged
from tracker.common import sql
from tracker.common.errors import Invalid
from tracker.common.tables import quote

MAX_TEXT = 250
ROWS_NAMED = 10

_FILLED = {CONTRACTS: ("contract", "unit"), LOTS: ("lot", "purchase_contract", "unit"), MOVEMENTS: ("contract",)}
_CHOSEN = {
    "side": "purchase or sale",
    "ownership": "entity, association or third-party",
    "kind": "priced or invoiced",
    "has_title": "true, false, yes or no",
}


class Check(NamedTuple):
    layout: Layout
    fault: str
    where: str
    shown: str
    """What to quote from each row."""
    joined: str = ""


def require_known(staged: Staged, codes: Collection[str]) -> None:
    """First and alone, so that no other message tells anything of an entity that is not the caller's."""
    if staged.counts.keys() - set(codes):
        where = f"entity <> ALL({_array(codes)})"
        checks = (Check(each, "there is no such trading entity", where, "entity") for each in LAYOUTS)
        _refuse(staged, checks, "unknown_entity")


def require_sound(staged: Staged, entities: Collection[TradingEntity]) -> None:
    sql.run(rules.NO_NESTED_LOOPS)
    _refuse(staged, _of_values(), "invalid_rows")
    _refuse(staged, _of_keys(), "duplicate_key")
    _refuse(staged, _of_references(), "invalid_reference")
    _refuse(staged, _of_blanks([each.code for each in entities if each.require_title]), "undecided_lot")


def _of_values() -> Iterator[Check]:
    for layout in LAYOUTS:
        key = layout.texts[1]
        for name in _FILLED[layout]:
            yield Check(layout, f"{name} is blank", f"{name} = ''", key)
        for name in filter(_CHOSEN.__contains__, layout.texts):
            allowed = {*LISTED[name].values(), *([""] if name == "has_title" else [])}
            yield Check(layout, f"{name} must be {_CHOSEN[name]}", f"{name} <> ALL({_array(allowed)})", name)
        longest = f"greatest({', '.join(f'length({name})' for name in layout.texts)})"
        yield Check(layout, f"a cell is longer than {MAX_TEXT} characters", f"{longest} > {MAX_TEXT}", key)
        endless = " OR ".join(f"{name} NOT BETWEEN '0001-01-01' AND '9999-12-31'" for name in layout.dates)
        yield Check(layout, "a date is not in the years 1 to 9999", endless, key)
        yield Check(layout, "quantity is blank", "quantity IS NULL", key)
        yield Check(layout, "quantity is negative", "quantity < 0", "quantity")
        yield Check(
            layout,
            f"quantity takes at most {WHOLE_DIGITS} digits before the point and {DECIMAL_PLACES} after it",
            f"quantity >= 1e{WHOLE_DIGITS} OR quantity <> round(quantity, {DECIMAL_PLACES})",
            "quantity",
        )


def _of_keys() -> Iterator[Check]:
    for layout, key in ((CONTRACTS, "contract"), (LOTS, "lot")):
        repeated = f"JOIN (SELECT entity, {key} FROM {layout.staged} GROUP BY 1, 2 HAVING count(*) > 1) again"
        yield Check(layout, f"a duplicate {key} of one entity", "true", key, f"{repeated} USING (entity, {key})")


def _of_references() -> Iterator[Check]:
    bought = f"LEFT JOIN {CONTRACTS.staged} c ON (c.entity, c.contract) = (own.entity, own.purchase_contract)"
    yield Check(LOTS, "unknown purchase_contract", "c.line IS NULL", "purchase_contract", bought)
    yield Check(LOTS, "purchase_contract is a sale", "c.side = 'sale'", "purchase_contract", bought)
    units = "own.lot || ' in ' || own.unit || ', ' || c.contract || ' in ' || c.unit"
    differs = 'lower(own.unit COLLATE "default") <> lower(c.unit COLLATE "default")'
    yield Check(LOTS, "the lot's unit differs from its contract's", differs, units, bought)
    moved = f"LEFT JOIN {CONTRACTS.staged} c USING (entity, contract)"
    yield Check(MOVEMENTS, "unknown contract", "c.line IS NULL", "contract", moved)
    yield Check(MOVEMENTS, "only a sale is invoiced", "kind = 'invoiced' AND side = 'purchase'", "contract", moved)


def _of_blanks(requiring_title: list[str]) -> Iterator[Check]:
    # A lot that is in on any day is in on the day that it is warehoused.
    verdicts = f"""CROSS JOIN LATERAL (
        SELECT {rules.all_of(rules.LOT_CONDITIONS)} AS included, {rules.TITLE.sql} AS titled,
            {rules.NOT_EQUITY.sql} AS not_equity
        FROM (
            SELECT warehoused_on AS cut_off, entity = ANY({_array(requiring_title)}) AS require_title,
                nullif(has_title, '')::boolean AS has_title
        ) terms
    ) verdicts"""
    for fault, verdict in (
        ("country is blank, and the lot is marked EQUITY", "not_equity"),
        ("has_title is blank, and the entity requires title", "titled"),
    ):
        yield Check(LOTS, fault, f"included IS NULL AND {verdict} IS NULL", "lot", verdicts)


def _array(words: Collection[str]) -> str:
    """Of our own words and of stored codes, neither of which holds a quote."""
    return f"ARRAY[{', '.join(map(repr, map(str, words)))}]::text[]"


def _refuse(staged: Staged, checks: Iterator[Check], code: str) -> None:
    if faults := [fault for check in checks if (fault := _fault(staged, check))]:
        raise Invalid(" ".join([*faults, "Nothing was loaded."]), code=code)


def _fault(staged: Staged, check: Check) -> str | None:
    found = sql.run(
        f"SELECT own.line, ({check.shown})::text, count(*) OVER () FROM {check.layout.staged} own {check.joined} "
        f"WHERE {check.where} ORDER BY own.line LIMIT {ROWS_NAMED}"
    )
    if not found:
        return None
    rows = ", ".join(f"row {line} ({quote(shown)})" for line, shown, _ in found)
    more = f" and {found[0][2] - len(found):,} more" if found[0][2] > len(found) else ""
    return f"{staged.origins[check.layout.name]}: {check.fault}, in {rows}{more}."
