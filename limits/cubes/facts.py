"""A cube's facts as a view in DuckDB, alike for every source."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from limits.cubes import recent
from limits.cubes.duck import NUMBER, cause, connected, file_literal, literal, staged
from limits.members import fold, fold_sql, spelling_sql
from limits.models import Cube, Measure
from tracker.common.cubes import Dated, Fact, Lines, Query, Source, sources
from tracker.common.errors import Invalid, Unavailable
from tracker.common.schedules import today

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def last_allowed_day() -> date:
    return today() + timedelta(days=1)


@contextmanager
def opened(cube: Cube) -> Iterator[Source]:
    if cube.source not in sources():
        raise Unavailable(f"The source {cube.source!r} is not installed.", code="source_failed")
    with sources()[cube.source](cube.spec) as source:
        yield source


def dates_in(source: Source) -> dict[date, Dated]:
    """Oldest first. A mistyped year must not become the latest date, which would never grow stale."""
    last = last_allowed_day()
    return {each.day: each for each in sorted(source.dates()) if each.day <= last}


@contextmanager
def reading(cube: Cube) -> Iterator["Facts"]:
    """One state of the cube's facts. If the source or a query fails, this raises a Refusal."""
    import duckdb

    try:
        with opened(cube) as source, connected() as (duck, folder):
            yield Facts(cube, source, duck, folder)
    except duckdb.Error as error:
        raise Unavailable(f"The facts of {cube} cannot be read: {cause(error)}", code="source_failed") from error


class Facts:
    """Choose among `dates`, call `select`, and query the view `facts`. Its column `day` has each fact's date."""

    def __init__(self, cube: Cube, source: Source, duck: "DuckDBPyConnection", folder: Path) -> None:
        self.cube, self.duck, self.folder = cube, duck, folder
        self.dates = dates_in(source)
        self.latest = max(self.dates, default=None)
        self._source, self._spec = source, cube.spec
        self._levels = {fold(name): index for index, name in enumerate(cube.level_names)}
        self._measures = {fold(each.name): (index, each) for index, each in enumerate(cube.measures.all())}

    def select(self, days: Collection[date], *, again: bool = False) -> None:
        """Make `facts` the view of these dates. One that has no facts adds no rows.

        `again` says that the same date is likely to be asked for soon.
        """
        texts, numbers = self._spec.texts, self._spec.numbers
        names = ["day", *(f"t{i}" for i in range(len(texts))), *(f"n{i}" for i in range(len(numbers)))]
        held = sorted(self.dates.keys() & set(days))
        if again and len(held) == 1:
            rows = self._kept(held[0], len(names))
        else:
            rows = self._rows(self._source.facts(held) if held else (), len(names))
        columns = ["day::DATE AS day"]
        for index in self._levels.values():
            columns += [f"t{index}", f"{spelling_sql(f't{index}')} AS s{index}", f"{fold_sql(f's{index}')} AS k{index}"]
        columns += [f"{self._amount(measure)}::{NUMBER} AS m{index}" for index, measure in self._measures.values()]
        self.duck.execute(
            f"CREATE OR REPLACE VIEW facts AS SELECT {', '.join(columns)} FROM {rows} given({', '.join(names)})"
        )

    def key(self, level: str) -> str:
        """The column with a level's members as `members.fold` gives them. It is never NULL."""
        return f"k{self._level(level)}"

    def spelling(self, level: str) -> str:
        """The column with them as the facts spell them. One key may have several spellings."""
        return f"s{self._level(level)}"

    def written(self, level: str) -> str:
        """The column with them untouched. Grouping by it first leaves far fewer texts to fold."""
        return f"t{self._level(level)}"

    def value(self, measure: str) -> str:
        """The column to aggregate: an exact decimal, or NULL where absent. A count's is 1 or NULL."""
        if fold(measure) not in self._measures:
            raise Invalid(f"{self.cube} has no measure {measure!r}.", code="unknown_measure")
        return f"m{self._measures[fold(measure)][0]}"

    def _rows(self, given: Iterable[Fact] | Lines | Query, width: int) -> str:
        return f"({given.sql})" if isinstance(given, Query) else staged(self.folder / "facts.csv", given, width)

    def _kept(self, day: date, width: int) -> str:
        """What a source hands over row by row is kept as Parquet, for as long as its digest stays the same."""
        key, path = (self.cube.pk, self.cube.source, repr(self._spec), self.dates[day]), self.folder / "kept.parquet"
        if content := recent.get(key):
            path.write_bytes(content)
        else:
            rows = self._rows(given := self._source.facts([day]), width)
            if isinstance(given, Query) or not self.dates[day].digest:
                return rows
            self.duck.execute(f"COPY (FROM {rows}) TO {literal(path)} (FORMAT parquet, COMPRESSION zstd)")
            recent.keep(key, path)
        return f"read_parquet({file_literal(path)}, hive_partitioning = false)"

    def _level(self, name: str) -> int:
        if fold(name) not in self._levels:
            raise Invalid(f"{self.cube} has no level {name!r}.", code="unknown_level")
        return self._levels[fold(name)]

    def _amount(self, measure: Measure) -> str:
        if measure.aggregate != Measure.Aggregate.COUNT:
            return f"n{self._spec.numbers.index(measure.column)}"
        if not measure.column:
            return "1"
        absent = "'', '-', '\N{EN DASH}', '\N{EM DASH}', '\N{MINUS SIGN}'"
        return f"(CASE WHEN trim(t{self._spec.texts.index(measure.column)}) NOT IN ({absent}) THEN 1 END)"
