"""The columns of the three tables, and the spellings that stand for one value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from extracts.models import MovementKind, Ownership, Side
from extracts.rules import EQUITY, US

QUANTITY = "quantity"


def _own(values: Iterable[str]) -> dict[str, str]:
    return {value.replace("-", ""): value for value in values}


# Spellings are in lower case, without spaces, points, hyphens and underscores.
LISTED: dict[str, Mapping[str, str]] = {
    "side": _own(Side.values),
    "ownership": _own(Ownership.values),
    "kind": _own(MovementKind.values),
    "has_title": {"true": "true", "yes": "true", "false": "false", "no": "false"},
    "country": dict.fromkeys(["us", "usa", "unitedstates", "unitedstatesofamerica"], US)
    | dict.fromkeys(["", "n/a", "#n/a"], ""),
    "marking": {"equity": EQUITY},
}


@dataclass(frozen=True)
class Layout:
    name: str
    texts: tuple[str, ...]
    dates: tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.texts, *self.dates, QUANTITY)

    @property
    def staged(self) -> str:
        return f"staged_{self.name}"


CONTRACTS = Layout(
    "contracts",
    ("entity", "contract", "side", "ownership", "commodity", "counterparty", "unit"),
    ("contract_date", "closed_on"),
)
LOTS = Layout(
    "lots",
    ("entity", "lot", "purchase_contract", "commodity", "warehouse", "country", "unit", "has_title", "marking"),
    ("warehoused_on", "released_on", "closed_on", "sales_invoiced_on"),
)
MOVEMENTS = Layout("movements", ("entity", "contract", "kind"), ("date",))
LAYOUTS = (CONTRACTS, LOTS, MOVEMENTS)


class Rows(NamedTuple):
    origin: str
    rows: Iterable[tuple[Any, ...]]
    """Each has its number in the source, and then the layout's columns. Text is trimmed, and never None."""
    skipped: Sequence[str] = ()
    """What reading left out, for whoever loads it to see."""
