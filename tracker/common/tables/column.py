"""A column, whose numbers or dates are read one way throughout."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Generic, TypeVar

from tracker.common.errors import Invalid
from tracker.common.tables import dates, numbers
from tracker.common.tables.cells import DASHES, Cell, is_placeholder, quote, text_of

Value = str | Decimal | bool | date | datetime | None
T = TypeVar("T")


@dataclass(frozen=True)
class _Kind(Generic[T]):
    """Values that can be written in two ways."""

    noun: str
    ways: tuple[str, str]
    question: str
    readings: Callable[[Cell], tuple[T | None, T | None]]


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

    def moments_or_texts(self) -> list[Value]:
        """Like `moments`, for a caller that turns away single rows: a cell that is no date comes back as its text."""
        return self._fill({**dict.fromkeys(DASHES), **self._settle(_DATE, self.date_order, self._distinct())})

    def values(self) -> list[Value]:
        """Booleans, numbers or dates where the whole column is of that kind, and otherwise text.

        A blank is None. A placeholder such as "n/a" stays text, and does not decide the kind.
        """
        cells = [cell for cell in self._distinct() if not is_placeholder(cell)]
        if all(cell in _TRUTH for cell in cells):
            return self._fill(_TRUTH)
        if not any(map(numbers.is_code, cells)) and (
            amounts := self._settle(_NUMBER, self.decimal_mark, cells, all_or_none=True)
        ):
            return self._fill(amounts)
        moments = self._settle(_DATE, self.date_order, cells, all_or_none=True)
        if any(map(dates.is_too_fine, moments)):
            return self._fill({})
        if all(moment.time() == time() and not moment.tzinfo for moment in moments.values()):
            return self._fill({cell: moment.date() for cell, moment in moments.items()})
        return self._fill(moments)

    def _distinct(self) -> list[Cell]:
        return [cell for cell in dict.fromkeys(self.cells) if cell != ""]

    def _fill(self, values: Mapping[Cell, Value]) -> list[Value]:
        return [values[cell] if cell in values else text_of(cell) or None for cell in self.cells]

    def _require(self, kind: _Kind[T], way: str | None) -> list[T | None]:
        cells = [cell for cell in self._distinct() if cell not in DASHES]
        values = self._settle(kind, way, cells)
        for cell in cells:
            if cell not in values:
                raise Invalid(
                    f"In column {quote(self.name)}, {self._locate(cell)} is not a {kind.noun}. "
                    "Correct it or leave it empty.",
                    code=f"not_a_{kind.noun}",
                )
        return [values.get(cell) for cell in self.cells]

    def _settle(
        self, kind: _Kind[T], way: str | None, cells: list[Cell], *, all_or_none: bool = False
    ) -> dict[Cell, T]:
        """The value of each cell that is of this kind."""
        values: dict[Cell, T] = {}
        doubtful: dict[Cell, tuple[T, T]] = {}
        # For each way, the first cell that can be read in no other.
        witnesses: dict[int, Cell] = {}
        for cell in cells:
            first, second = kind.readings(cell)
            if first is not None and second is not None:
                if first == second:
                    values[cell] = first
                else:
                    doubtful[cell] = first, second
            elif (only := second if first is None else first) is not None:
                values[cell] = only
                witnesses.setdefault(1 if first is None else 0, cell)
            elif all_or_none:
                return {}

        if len(witnesses) == 2:
            raise Invalid(
                f"In column {quote(self.name)}, {' and '.join(map(self._locate, witnesses.values()))} "
                f"disagree on {kind.question}. Write them one way.",
                code=f"mixed_{kind.noun}s",
            )
        if witnesses:
            side = next(iter(witnesses))
        elif way:
            side = kind.ways.index(way)
        elif doubtful:
            cell, pair = next(iter(doubtful.items()))
            either = " or ".join(str(value.date() if isinstance(value, datetime) else value) for value in pair)
            raise Invalid(
                f"In column {quote(self.name)}, {self._locate(cell)} is ambiguous: it could be {either}, "
                f"and no other cell settles it. Say {kind.question}.",
                code=f"ambiguous_{kind.noun}s",
            )
        values.update((cell, pair[side]) for cell, pair in doubtful.items())
        return values

    def _locate(self, cell: Cell) -> str:
        return f"{quote(cell)} in row {self.row_numbers[self.cells.index(cell)]}"
