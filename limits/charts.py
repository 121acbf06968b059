"""Where a chart puts figures and their bounds. Places are percentages of the plot, from its top left corner."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, Protocol

from limits.statuses import Status
from tracker.common.charts import Label, Scale

MOST_SPOTS = 300
"""With more dates than this, none is wide enough to point at."""
_DATE_LABELS = 4


class Dated(Protocol):
    @property
    def as_of(self) -> date: ...
    @property
    def value(self) -> Decimal | None: ...
    @property
    def bounds(self) -> Sequence[Decimal]: ...
    @property
    def warning_bounds(self) -> Sequence[Decimal]: ...
    @property
    def status(self) -> str: ...


class Spot(NamedTuple):
    """The strip that belongs to one date."""

    left: float
    width: float
    point: Dated


@dataclass(frozen=True)
class Chart:
    figures: str
    """An SVG path, as are the bounds and marks. It breaks where a date has no figure."""
    bounds: str
    warning_bounds: str
    marks: dict[str, str]
    """By tone. A date with no figure has its mark on the axis."""
    levels: list[Label]
    ticks: list[Label]
    spots: list[Spot]
    of_sizes: bool


def draw(points: Sequence[Dated], *, absolute: bool) -> Chart | None:
    """The points are oldest first. An absolute limit is drawn by the sizes that it compares."""
    if not points:
        return None
    values = [None if each.value is None else abs(each.value) if absolute else each.value for each in points]
    drawn = [bound for each in points for bound in (*each.bounds, *each.warning_bounds)]
    scale = Scale([*drawn, *(each for each in values if each is not None)])
    y = scale.y
    first, days = points[0].as_of, (points[-1].as_of - points[0].as_of).days + 1
    xs = [round(100 * ((each.as_of - first).days + 0.5) / days, 3) for each in points]
    strips = [*pairwise([0, *(round((left + right) / 2, 3) for left, right in pairwise(xs)), 100])]
    line, marks, pen = [], defaultdict(list), "M"
    for point, x, value in zip(points, xs, values, strict=True):
        if value is not None:
            line.append(f"{pen}{x} {y(value)}")
        pen = "M" if value is None else "L"
        if point.status != Status.OK or len(points) <= MOST_SPOTS:
            marks[tone_of(point.status)].append(f"M{x} {100 if value is None else y(value)}h0")
    labelled = {round(n * (len(points) - 1) / (_DATE_LABELS - 1)) for n in range(_DATE_LABELS)}
    spots = [Spot(left, round(right - left, 3), each) for (left, right), each in zip(strips, points, strict=True)]
    return Chart(
        "".join(line),
        "".join(_steps(strips, [[*map(y, each.bounds)] for each in points])),
        "".join(_steps(strips, [[*map(y, each.warning_bounds)] for each in points])),
        {tone: "".join(marks[tone]) for tone in ("plain", "unknown", "warn", "bad") if tone in marks},
        scale.levels,
        [Label(xs[n], f"{points[n].as_of:%d %b %Y}".lstrip("0")) for n in sorted(labelled)],
        spots if len(spots) <= MOST_SPOTS else [],
        absolute,
    )


def tone_of(status: str) -> str:
    """A date's result is never green: its facts may have been replaced since, and only the present is vouched for."""
    return "plain" if status == Status.OK else Status(status).tone


def _steps(strips: Sequence[tuple[float, float]], heights: Sequence[Sequence[float]]) -> Iterator[str]:
    """Each bound runs level across its date's strip."""
    for side in range(max(map(len, heights))):
        last = None
        for (left, right), each in zip(strips, heights, strict=True):
            height = each[side] if side < len(each) else None
            if height is not None:
                yield f"M{left} {height}" if last is None else f"V{height}" if height != last else ""
                yield f"H{right}"
            last = height
