"""A column, whose numbers or dates are read one way throughout."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache, lru_cache
from operator import indexOf
from typing import Generic, TypeVar

from tracker.common.errors import Invalid
from tracker.common.tables import dates, numbers
from tracker.common.tables.cells import DASHES, Cell, is_placeholder, quote, text_of
from tracker.common.tables.spool import pieces

Value = str | Decimal | bool | date | datetime | None
T = TypeVar("T")
_REMEMBERED = 10_000


@dataclass(frozen=True)
class _Kind(Generic[T]):
    """Values that can be written in two ways."""

    noun: str
    ways: tuple[str, str]
    question: str
    readings: Callable[[Cell], tuple[T | None, T | None]]


class _OtherKind(Exception):
    pass


_NUMBER = _Kind("number", numbers.DECIMAL_MARKS, "whether the decimal mark is a point or a comma", numbers.readings)
_DATE = _Kind("date", dates.DATE_ORDERS, "whether the day or the month comes first", dates.readings)
_TRUTH: dict[Cell, bool] = {
    spelling: truth for truth in (True, False) for spelling in (str(truth), str(truth).lower(), str(truth).upper())
}


@dataclass(frozen=True)
class Column:
    """`decimal_mark` and `date_order` count only where no cell of the column settles the way."""

    name: str
    cells: Sequence[Cell]
    row_numbers: Sequence[int]
    decimal_mark: str | None = None
    date_order: str | None = None

    def texts(self) -> list[str]:
        return [cell if isinstance(cell, str) else text_of(cell) for cell in self.cells]

    def numbers(self) -> list[Decimal | None]:
        """A blank or a dash is None. Any other cell that is no number refuses the column."""
        return self._require(_NUMBER, self.decimal_mark)

    def moments(self) -> list[datetime | None]:
        """A blank or a dash is None. Any other cell that is no date refuses the column."""
        return self._require(_DATE, self.date_order)

    def moments_or_texts(self) -> Iterator[Value]:
        """Like `moments`, for a caller that turns away single rows: a cell that is no date comes back as its text."""
        side = self._settle(_DATE, self.date_order, self._distinct())
        return self._fill(lambda cell: dates.readings(cell)[side], blanks=DASHES)

    def values(self) -> Iterator[Value]:
        """Booleans, numbers or dates where the whole column is of that kind, and otherwise text.

        A blank is None. A placeholder such as "n/a" stays text, and does not decide the kind.
        """
        if all(cell in _TRUTH for cell in self._meant()):
            return self._fill(_TRUTH.get)
        with suppress(_OtherKind):
            side = self._settle(_NUMBER, self.decimal_mark, self._meant(), unless=numbers.is_code)
            return self._fill(lambda cell: numbers.readings(cell)[side])
        with suppress(_OtherKind):
            side = self._settle(_DATE, self.date_order, self._meant(), unless=dates.is_too_fine)
            moments = (dates.readings(cell)[side] for cell in self._meant())
            if any(moment and (moment.tzinfo or moment.time() != time()) for moment in moments):
                return self._fill(lambda cell: dates.readings(cell)[side])
            return self._fill(lambda cell: (moment := dates.readings(cell)[side]) and moment.date())
        return self.texts_or_none()

    def texts_or_none(self) -> Iterator[Value]:
        return (text_of(cell) or None for cell in self.cells)

    def _distinct(self) -> Iterator[Cell]:
        """In a long column, a cell may come again."""
        return (cell for piece in pieces(self.cells) for cell in dict.fromkeys(piece) if cell != "")

    def _meant(self) -> Iterator[Cell]:
        return (cell for cell in self._distinct() if not is_placeholder(cell))

    def _fill(self, read: Callable[[Cell], Value], blanks: Collection[Cell] = ()) -> Iterator[Value]:
        @lru_cache(_REMEMBERED)
        def value_of(cell: Cell) -> Value:
            if (value := read(cell)) is not None or cell == "" or cell in blanks:
                return value
            return text_of(cell)

        return map(value_of, self.cells)

    def _require(self, kind: _Kind[T], way: str | None) -> list[T | None]:
        cells = [cell for cell in dict.fromkeys(self.cells) if cell != "" and cell not in DASHES]
        kind = replace(kind, readings=cache(kind.readings))
        side = self._settle(kind, way, cells)
        values = {cell: kind.readings(cell)[side] for cell in cells}
        for cell, value in values.items():
            if value is None:
                raise Invalid(
                    f"In column {quote(self.name)}, {self._locate(cell)} is not a {kind.noun}. "
                    "Correct it or leave it empty.",
                    code=f"not_a_{kind.noun}",
                )
        return [*map(values.get, self.cells)]

    def _settle(
        self, kind: _Kind[T], way: str | None, cells: Iterable[Cell], unless: Callable[[Cell], bool] | None = None
    ) -> int:
        """Which of the two readings holds. With `unless`, every cell must be of this kind, and must not meet it."""
        doubtful: tuple[Cell, T, T] | None = None
        # For each way, the first cell that can be read in no other.
        witnesses: dict[int, Cell] = {}
        for cell in cells:
            first, second = kind.readings(cell)
            if unless and ((first is None and second is None) or unless(cell)):
                raise _OtherKind
            if first is not None and second is not None:
                if not doubtful and first != second:
                    doubtful = cell, first, second
            elif first is not None or second is not None:
                witnesses.setdefault(1 if first is None else 0, cell)

        if len(witnesses) == 2:
            raise Invalid(
                f"In column {quote(self.name)}, {' and '.join(map(self._locate, witnesses.values()))} "
                f"disagree on {kind.question}. Write them one way.",
                code=f"mixed_{kind.noun}s",
            )
        if witnesses:
            return next(iter(witnesses))
        if way:
            return kind.ways.index(way)
        if doubtful:
            cell, *pair = doubtful
            either = " or ".join(str(value.date() if isinstance(value, datetime) else value) for value in pair)
            raise Invalid(
                f"In column {quote(self.name)}, {self._locate(cell)} is ambiguous: it could be {either}, "
                f"and no other cell settles it. Say {kind.question}.",
                code=f"ambiguous_{kind.noun}s",
            )
        return 0

    def _locate(self, cell: Cell) -> str:
        return f"{quote(cell)} in row {self.row_numbers[indexOf(self.cells, cell)]}"
