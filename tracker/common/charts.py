"""Where a chart puts its marks. Places are percentages of the plot, from its top left corner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor, log10
from typing import NamedTuple

from tracker.common.decimals import grouped

_MULTIPLES = (12, "tn"), (9, "bn"), (6, "m"), (3, "k")
# How much of its slot a column fills, and the least length at which a mark can still be seen and pointed at.
_FILLED = 0.76
_LEAST = 1.5


class Label(NamedTuple):
    at: float
    text: str


class Scale:
    """Round numbers, evenly spaced, that enclose these with some room."""

    def __init__(self, numbers: Sequence[Decimal], least_step: int = 0) -> None:
        low, high = min(numbers), max(numbers)
        span = max(high - low, abs(high) / 10**6) or Decimal(1)
        power = Decimal(10) ** floor(log10(span / 5))
        step = max(next(power * each for each in (1, 2, 5, 10, 20) if power * each >= span / 5), Decimal(least_step))
        bottom = max(low - span / 25, Decimal(0)) if low >= 0 else low - span / 25
        self._step = step
        self._levels = [step * n for n in range(floor(bottom / step), ceil((high + span / 25) / step) + 1)]

    def y(self, value: Decimal | int) -> float:
        return round(float(100 * (self._levels[-1] - value) / (self._levels[-1] - self._levels[0])), 2)

    @property
    def levels(self) -> list[Label]:
        return [Label(self.y(level), self._short(level)) for level in self._levels]

    def _short(self, level: Decimal) -> str:
        for digits, name in _MULTIPLES:
            if level and self._step >= 10**digits / 10:
                return f"{grouped(level.scaleb(-digits))}{name}"
        return grouped(level)


class Series(NamedTuple):
    """A count for each of a chart's labels. `tone` is good, warn, bad, unknown, idle, or empty for the accent."""

    name: str
    counts: Sequence[int]
    tone: str = ""
    links: Sequence[str] = ()
    """Where each count leads, if anywhere."""
    stacks: bool = False
    """Whether its column stands upon that of the series before, and not beside it."""


class Mark(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    tone: str
    title: str
    link: str


@dataclass(frozen=True)
class Columns:
    """For components/columns.html."""

    marks: list[Mark]
    levels: list[Label]
    ticks: list[Label]
    series: Sequence[Series]


class Strip(NamedTuple):
    label: str
    marks: list[Mark]
    total: int
    notes: Mapping[str, str]


@dataclass(frozen=True)
class Strips:
    """For components/strips.html."""

    rows: list[Strip]
    series: Sequence[Series]


def columns(labels: Sequence[str], series: Sequence[Series], *, most_ticks: int = 8) -> Columns:
    """Upright bars."""
    piles: list[list[Series]] = []
    for each in series:
        piles.append([*piles.pop(), each] if each.stacks else [each])
    highest = max((sum(each.counts[n] for each in pile) for pile in piles for n in range(len(labels))), default=0)
    scale, slot = Scale([Decimal(0), Decimal(highest)], least_step=1), 100 / max(len(labels), 1)
    width, marks = slot * _FILLED / len(piles), []
    for n, label in enumerate(labels):
        for place, pile in enumerate(piles):
            left, top = slot * (n + (1 - _FILLED) / 2) + place * width, 100.0
            for each in pile:
                if each.counts[n]:
                    top -= (height := max(100 - scale.y(each.counts[n]), _LEAST))
                    marks.append(_mark((left, top, width, height), label, each, n))
    ticks = [Label(round(slot * (n + 0.5), 3), label) for n, label in enumerate(labels)]
    return Columns(marks, scale.levels, ticks[:: ceil(len(labels) / most_ticks) or 1], series)


def strips(labels: Sequence[str], series: Sequence[Series], notes: Sequence[Mapping[str, str]] = ()) -> Strips:
    """Level bars, for labels that are names: each one's counts end to end, and then up to two notes, by heading."""
    totals = [sum(counts) for counts in zip(*(each.counts for each in series), strict=True)]
    unit, rows = (100 - _LEAST * (len(series) - 1)) / max([*totals, 1]), []
    for n, label in enumerate(labels):
        left, marks = 0.0, []
        for each in series:
            if each.counts[n]:
                width = max(unit * each.counts[n], _LEAST)
                marks.append(_mark((left, 0, width, 100), label, each, n))
                left += width
        rows.append(Strip(label, marks, totals[n], notes[n] if notes else {}))
    return Strips(rows, series)


def _mark(box: tuple[float, float, float, float], label: str, series: Series, n: int) -> Mark:
    x, y, width, height = (round(each, 3) for each in box)
    title = f"{label}: {series.counts[n]:,} {series.name[:1].lower()}{series.name[1:]}"
    return Mark(x, y, width, height, series.tone, title, series.links[n] if series.links else "")
