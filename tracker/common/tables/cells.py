"""Cells and rows as a file gives them, before anything is made of them."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

Cell = str | Decimal
"""Trimmed text, empty for a blank. Only a workbook's numbers are decimals, since they have one reading."""

DASHES: frozenset[Cell] = frozenset("-\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}")
_PLACEHOLDER = re.compile(r"n/?a|n\.a\.|nan|null|none|-?inf(inity)?|#[a-z/0]+[!?]?", re.IGNORECASE)


class Row(NamedTuple):
    number: int
    """Counted from 1, blank rows included."""
    cells: list[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    def count_names(self, names: Collection[str]) -> int:
        """How many of these folded names the row holds."""
        return len({fold(text_of(cell)) for cell in self.filled}.intersection(names))

    def __str__(self) -> str:
        return quote(", ".join(map(text_of, self.filled)))


def tidy(text: str) -> str:
    """One spelling for text that looks the same, so that a pasted name matches a typed one."""
    visible = text.replace("\N{ZERO WIDTH SPACE}", "").replace("\N{BYTE ORDER MARK}", "")
    return unicodedata.normalize("NFC", visible.replace("\N{NO-BREAK SPACE}", " "))


def is_prose(cell: Cell) -> bool:
    return isinstance(cell, str) and len(cell.split()) > 2


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:f}"


def is_placeholder(cell: Cell) -> bool:
    """Whether the cell stands in for a value, as "n/a" and "#DIV/0!" do."""
    return isinstance(cell, str) and (cell in DASHES or bool(_PLACEHOLDER.fullmatch(cell)))


def fold(name: str) -> str:
    """What "Alert Key", "alert_key" and "ALERTKEY" have in common."""
    return re.sub(r"[\s_]+", "", name.casefold())


def quote(cell: Cell) -> str:
    """A cell for a message: short, and with no control character that a terminal would obey."""
    text = text_of(cell)
    shown = "".join(char if char.isprintable() else " " for char in text[:80])
    return f'"{shown}..."' if len(text) > 80 else f'"{shown}"'
