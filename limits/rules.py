"""When a figure breaches a limit, and when it warns. Nothing here rounds."""

from dataclasses import dataclass
from decimal import Context, Decimal, Inexact, localcontext
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from tracker.common.decimals import grouped, plain
from tracker.common.errors import Invalid

_EXACT = Context(prec=120, traps=[Inexact])

Figure = Decimal | Fraction
"""An average is a fraction, since no decimal may hold it."""


class KpiType(StrEnum):
    """Each names the breach."""

    GREATER_THAN = "Greater Than"
    LESS_THAN = "Less Than"
    BETWEEN = "Between"
    NOT_BETWEEN = "Not Between"

    @property
    def is_band(self) -> bool:
        return self in (KpiType.BETWEEN, KpiType.NOT_BETWEEN)


class Result(StrEnum):
    OK = "OK"
    WARNING = "WARNING"
    BREACH = "BREACH"


# From each bound, the way to the figures that do not breach it.
_SAFE_SIDES = {
    KpiType.GREATER_THAN: (-1,),
    KpiType.LESS_THAN: (1,),
    KpiType.BETWEEN: (-1, 1),
    KpiType.NOT_BETWEEN: (1, -1),
}


@dataclass(frozen=True)
class Rule:
    kpi_type: KpiType
    values: tuple[Decimal, ...]
    """The bound, or a band's lower and upper one."""
    absolute: bool = False
    warning_threshold: Decimal | None = None
    warning_values: tuple[Decimal, ...] = ()

    def __str__(self) -> str:
        words = f"{self.kpi_type.lower()} {' and '.join(map(grouped, self.values))}"
        return f"size {words}" if self.absolute else words

    @cached_property
    def size(self) -> Decimal:
        """What percentages are of: the bound's size, or half a band's width."""
        with localcontext(_EXACT):
            return (self.values[1] - self.values[0]) / 2 if self.kpi_type.is_band else abs(self.values[0])

    @cached_property
    def warning_bounds(self) -> tuple[Decimal, ...]:
        """Where warnings start, inclusive: one for each of `values`, or none. They may have 17 decimal places."""
        if self.warning_threshold is None:
            return self.warning_values
        with localcontext(_EXACT):
            margin = self.size * (100 - self.warning_threshold) / 100
            return tuple(bound + side * margin for bound, side in zip(self.values, self._sides, strict=True))

    def judge(self, figure: Figure) -> Result:
        room = self.headroom(figure)
        if room < 0 or (room == 0 and self.kpi_type is KpiType.BETWEEN):
            return Result.BREACH
        return Result.WARNING if self.warning_bounds and self._room(figure, self.warning_bounds) <= 0 else Result.OK

    def headroom(self, figure: Figure) -> Figure:
        """How far the figure is from the nearest bound. It is negative in breach, and the lower the worse."""
        return self._room(figure, self.values)

    def utilisation(self, figure: Figure) -> Fraction | None:
        """In percent: 100 at a bound, and the warning threshold where warnings start. A bound of 0 has none."""
        (room, room_parts), (size, size_parts) = self.headroom(figure).as_integer_ratio(), self.size.as_integer_ratio()
        return Fraction(100 * (size * room_parts - room * size_parts), size * room_parts) if size else None

    def check(self) -> None:
        """Refuse a rule that cannot mean what its author wanted."""
        wanted = "two values, the lower first" if self.kpi_type.is_band else "one value"
        if len(self.values) != len(self._sides) or any(low > high for low, high in pairwise(self.values)):
            raise Invalid(f"{self.kpi_type} takes {wanted}.", code="invalid_values")
        if self.absolute and min(self.values + self.warning_values) < 0:
            raise Invalid("An absolute limit compares sizes, so its values cannot be negative.", code="invalid_values")
        if self.warning_threshold is not None:
            if self.warning_values:
                raise Invalid("Give a warning threshold or warning values, not both.", code="invalid_warning")
            if not 1 < self.warning_threshold <= 100:
                raise Invalid(
                    f"The warning threshold is a percentage above 1 and up to 100, like 90, "
                    f"not {plain(self.warning_threshold)}.",
                    code="invalid_warning",
                )
        elif self.warning_values:
            if len(self.warning_values) != len(self.values) or any(a > b for a, b in pairwise(self.warning_values)):
                raise Invalid(f"The warning of {self.kpi_type} takes {wanted}.", code="invalid_warning")
            if not self._on_safe_sides(self.warning_values):
                raise Invalid("A warning value must come before the breach, not inside it.", code="invalid_warning")

    def is_looser_than(self, other: "Rule") -> bool:
        """Of two rules of one type: whether this one allows all that the other does, and more."""
        return self.values != other.values and self._on_safe_sides(other.values)

    @property
    def _sides(self) -> tuple[int, ...]:
        return _SAFE_SIDES[self.kpi_type]

    def _on_safe_sides(self, points: tuple[Decimal, ...]) -> bool:
        each = zip(points, self.values, self._sides, strict=True)
        return all(point >= bound if side > 0 else point <= bound for point, bound, side in each)

    def _room(self, figure: Figure, bounds: tuple[Decimal, ...]) -> Figure:
        gaps: list[Figure]
        with localcontext(_EXACT):
            figure = -figure if self.absolute and figure < 0 else figure
            if isinstance(figure, Fraction):
                gaps = [side * (figure - Fraction(bound)) for bound, side in zip(bounds, self._sides, strict=True)]
            else:
                gaps = [side * (figure - bound) for bound, side in zip(bounds, self._sides, strict=True)]
        return max(gaps) if self.kpi_type is KpiType.BETWEEN else min(gaps)
