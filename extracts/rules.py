"""What is in the two extracts, as SQL. Runs, explanations and the checks on a load are all built from this."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

US, EQUITY = "US", "EQUITY"

# A new book has no statistics, so the planner takes it for one row, and would join it row by row.
NO_NESTED_LOOPS = "SET LOCAL enable_nestloop = off"


class Condition(NamedTuple):
    """A row is in if it meets them all."""

    name: str
    text: str
    sql: str
    facts: tuple[str, ...]
    """The columns that decide it."""


def _by(column: str) -> str:
    return f"(({column} <= cut_off) IS TRUE)"


# These two are null where a blank leaves them open.
TITLE = Condition(
    "titled", "Has title, where the entity requires that", "(has_title OR NOT require_title)", ("has_title",)
)
NOT_EQUITY = Condition(
    "not_equity",
    "Not marked EQUITY outside the US",
    f"(marking <> '{EQUITY}' OR nullif(country, '') = '{US}')",
    ("marking", "country"),
)
LOT_CONDITIONS = (
    Condition("warehoused", "Warehoused by the cut-off", _by("warehoused_on"), ("warehoused_on",)),
    Condition("not_released", "Not released by the cut-off", f"NOT {_by('released_on')}", ("released_on",)),
    Condition("not_closed", "Not closed by the cut-off", f"NOT {_by('closed_on')}", ("closed_on",)),
    Condition(
        "not_invoiced", "Not sales invoiced by the cut-off", f"NOT {_by('sales_invoiced_on')}", ("sales_invoiced_on",)
    ),
    TITLE,
    NOT_EQUITY,
)
CONTRACT_CONDITIONS = (
    Condition("dated", "Dated by the cut-off", _by("contract_date"), ("contract_date",)),
    Condition("not_closed", "Not closed by the cut-off", f"NOT {_by('closed_on')}", ("closed_on",)),
    Condition("ours", "Not third-party", "ownership <> 'third-party'", ("ownership",)),
    Condition("has_quantity", "Has open quantity", "remaining > 0", ("remaining",)),
)


def all_of(conditions: tuple[Condition, ...]) -> str:
    return f"({' AND '.join(each.sql for each in conditions)})"


def _verdicts(conditions: tuple[Condition, ...]) -> str:
    return ", ".join([*(f"{each.sql} AS {each.name}" for each in conditions), f"{all_of(conditions)} AS included"])


_QUANTITIES = "quantity, priced_quantity, unpriced_quantity, signed_quantity"
INVENTORY_COLUMNS = (
    "lot, purchase_contract, ownership, commodity, counterparty, warehouse, country, warehoused_on, has_title, "
    f"marking, unit, {_QUANTITIES}"
)
PHYSICAL_COLUMNS = (
    f"contract, side, ownership, commodity, counterparty, contract_date, contract_quantity, unit, {_QUANTITIES}"
)


@dataclass(frozen=True)
class Rules:
    """The rules for one book, as at the end of one day."""

    book_id: int
    cut_off: date
    require_title: bool

    def inventory(self) -> str:
        return self.query(f"SELECT row_number() OVER (ORDER BY lot) AS position, {INVENTORY_COLUMNS} FROM inventory")

    def physicals(self) -> str:
        return self.query(
            f"SELECT row_number() OVER (ORDER BY contract) AS position, {PHYSICAL_COLUMNS} FROM physicals"
        )

    def query(self, select: str) -> str:
        """`select` may read `lots` and `contracts`, which have every row with its verdicts, and the two extracts."""
        book = f"book_id = {self.book_id:d}"
        return f"""
        WITH terms AS NOT MATERIALIZED (
            SELECT DATE '{self.cut_off.isoformat()}' AS cut_off, {bool(self.require_title)} AS require_title
        ), lots AS NOT MATERIALIZED (
            SELECT lot.*, {_verdicts(LOT_CONDITIONS)} FROM extracts_lot lot, terms WHERE {book}
        ), taken AS NOT MATERIALIZED (
            SELECT purchase_contract AS contract,
                sum(quantity) FILTER (WHERE NOT (not_invoiced AND not_closed)) AS sold,
                sum(quantity) FILTER (WHERE included) AS stocked
            FROM lots GROUP BY purchase_contract
        ), moved AS NOT MATERIALIZED (
            SELECT contract,
                sum(quantity) FILTER (WHERE kind = 'priced') AS priced,
                sum(quantity) FILTER (WHERE kind = 'invoiced') AS invoiced
            FROM extracts_movement, terms WHERE {book} AND date <= cut_off GROUP BY contract
        ), sums AS NOT MATERIALIZED (
            SELECT contract, side, ownership, commodity, counterparty, contract_date, closed_on, unit,
                quantity AS contract_quantity, coalesce(priced, 0) AS priced, coalesce(invoiced, 0) AS invoiced,
                coalesce(sold, 0) AS sold, coalesce(stocked, 0) AS stocked
            FROM extracts_contract LEFT JOIN taken USING (contract) LEFT JOIN moved USING (contract) WHERE {book}
        ), balances AS NOT MATERIALIZED (
            SELECT *, greatest(contract_quantity - priced, 0) AS unpriced_total,
                contract_quantity - CASE side WHEN 'sale' THEN invoiced ELSE sold + stocked END AS remaining
            FROM sums
        ), judged AS NOT MATERIALIZED (
            SELECT balances.*, {_verdicts(CONTRACT_CONDITIONS)} FROM balances, terms
        ), contracts AS NOT MATERIALIZED (
            SELECT *, CASE WHEN included THEN least(unpriced_total, remaining) ELSE 0 END AS unpriced_open FROM judged
        ), physicals AS NOT MATERIALIZED (
            SELECT *, remaining AS quantity, remaining - unpriced_open AS priced_quantity,
                unpriced_open AS unpriced_quantity,
                CASE side WHEN 'sale' THEN -remaining ELSE remaining END AS signed_quantity
            FROM contracts WHERE included
        ), queued AS NOT MATERIALIZED (
            SELECT *, sum(quantity) OVER (
                PARTITION BY purchase_contract ORDER BY warehoused_on DESC, lot DESC ROWS UNBOUNDED PRECEDING
            ) - quantity AS ahead
            FROM lots WHERE included
        ), stock AS NOT MATERIALIZED (
            SELECT queued.*, ownership, counterparty, unpriced_total - unpriced_open AS unpriced_left,
                least(quantity, greatest(unpriced_total - unpriced_open - ahead, 0)) AS unpriced_quantity
            FROM queued JOIN contracts ON contract = purchase_contract AND side = 'purchase'
        ), inventory AS NOT MATERIALIZED (
            SELECT *, quantity - unpriced_quantity AS priced_quantity, quantity AS signed_quantity FROM stock
        )
        {select}"""
