"""One limit set against one date's facts, and what that finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction

from limits.rules import Figure, Result, Rule
from limits.statuses import Status
from limits.terms import Terms

PLACES = 20
"""A fact times a rate has no more. Only what is stored and shown is rounded to these, never what is compared."""

KEY_JOINT = "\x1f"


@dataclass(slots=True)
class Member:
    """What one member, or the whole scope where it has no members, comes to in the limit's currency."""

    key: str
    name: str
    value: Figure
    result: Result
    item: int | None = None


@dataclass(slots=True, eq=False)
class Check:
    limit: int
    """Its id, or 0 for terms that are only being tried."""
    terms: Terms
    day: date
    rule: Rule
    latest: bool
    rate: Fraction | None = None
    """From the measure's currency to the limit's, where they differ."""
    inputs: str = ""
    """A digest of all that its outcome depends on."""
    watched: list[str] = field(default_factory=list)
    """The keys of members to report on even if they are within the limit."""

    members: list[Member] = field(default_factory=list)
    """Worst first. Of those within the limit, only the worst and the watched are sure to be here."""
    checked: int = 0
    unknown: frozenset[str] = frozenset()
    """The watched members that are in the facts but have no figure."""
    fault: Status | None = None
    cause: str = ""
    query: str = ""
    """Empty if the facts were not read."""
    parameters: str = ""

    @property
    def alerts(self) -> list[Member]:
        return [member for member in self.members if member.result is not Result.OK]

    def count(self, result: Result) -> int:
        return sum(member.result == result for member in self.members)

    def fail(self, fault: Status, cause: str) -> None:
        if not self.fault:
            self.fault, self.cause = fault, cause


def badness(rule: Rule, member: Member) -> tuple[int, Figure]:
    """Sorts the worst first."""
    return _ORDER[member.result], rule.headroom(member.value)


_ORDER = {Result.BREACH: 0, Result.WARNING: 1, Result.OK: 2}


def as_decimal(figure: Figure) -> Decimal:
    return figure if isinstance(figure, Decimal) else Decimal(f"{round(figure * 10**PLACES)}e-{PLACES}")


def percent_used(rule: Rule, figure: Figure) -> Decimal | None:
    """Rounded down, so that a figure short of its bound never reads as 100."""
    used = rule.utilisation(figure)
    return None if used is None else Decimal(f"{used.numerator * 100 // used.denominator}e-2")


def nearest_bound(bounds: Sequence[Decimal], figure: Figure, *, absolute: bool) -> Decimal:
    compared = abs(Fraction(figure)) if absolute else Fraction(figure)
    return min(bounds, key=lambda bound: abs(Fraction(bound) - compared))
