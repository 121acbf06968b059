"""What benchmarks.limits runs inside the product."""

import random
import resource
import time
from collections.abc import Callable
from statistics import median

from limits.actions.versions import Revision, store
from limits.cubes import duck
from limits.cubes.files import path_of, stored_column
from limits.models import Cube, Limit, LimitAlert, Load, Reading
from limits.queries.standings import standings
from tests.support.cast import SYSTEM
from tests.support.limits_cubes import load, make_cube
from tests.support.limits_definitions import make_terms
from tests.support.limits_evaluation import days_ago, items, run

LIMITS = 10_000
FILE_ROWS = 1_000_000
RUNS = 3
CAP_MB = 1024
LEVELS = {"Desk": 50, "Book": 2000, "Trader": 400, "Product": 30, "Currency": 20, "Counterparty": 5000}
# Half of them check every member of their last level.
SCOPES = [
    "Book={Book}",
    "Counterparty={Counterparty}",
    "Desk={Desk}|Product={Product}",
    "Desk={Desk}|Product={Product}|Currency={Currency}",
    "Desk={Desk}|Currency=*",
    "Book={Book}|Product=*",
    "Trader={Trader}|Currency=*",
    "Trader={Trader}|Product=*",
]


def _levels(scope: str) -> list[str]:
    return [part.partition("=")[0] for part in scope.split("|")]


def prepare(facts: int) -> None:
    cube = make_cube(levels=LEVELS)
    members = ", ".join(f"'{name} ' || hash('{name}' || i) % {count} AS {name}" for name, count in LEVELS.items())
    amount = "((hash(i) % 2000001)::BIGINT - 1000000)::DECIMAL(18, 2) * 0.01"
    for start in range(0, facts, FILE_ROWS):
        with duck.connected() as (connection, folder):
            rows = f"SELECT {members}, {amount} AS Amount FROM range({start}, {min(start + FILE_ROWS, facts)}) r(i)"
            connection.execute(f"COPY ({rows}) TO '{folder}/facts.parquet'")
            load(cube, (folder / "facts.parquet").read_bytes(), days_ago(0), slice=f"From {start}")
    dice, revisions = random.Random(1), []
    for number in range(LIMITS):
        scope = SCOPES[number % len(SCOPES)]
        per_member = facts
        for level in _levels(scope):
            per_member /= LEVELS[level]
        # A sum's standard deviation, times what leaves a few limits in a hundred in breach or warning.
        bound = round(5774 * per_member**0.5 * (3.5 if "*" in scope else 2.4))
        scope = scope.format(**{name: f"{name} {dice.randrange(count)}" for name, count in LEVELS.items()})
        written = {"scope": scope, "values": [bound], "absolute": True, "warning_threshold": "90"}
        terms = make_terms(name=f"Limit {number}", polling="On demand", **written)
        revisions.append(Revision(Limit(cube=cube), terms, "create"))
    store(SYSTEM, revisions)


def bare() -> None:
    """The same groups from the same files, with no matching of case, no limits, and their rows left in DuckDB."""
    paths = [str(path_of(each.stored_as)) for each in Load.objects.all()]
    with duck.connected() as (connection, _):
        for scope in SCOPES:
            levels = ", ".join(stored_column("texts", level) for level in _levels(scope))
            total = f"sum({stored_column('numbers', 'Amount')})"
            connection.execute(
                f"CREATE OR REPLACE TEMP TABLE t AS SELECT {levels}, {total} FROM read_parquet({paths}) GROUP BY ALL"
            )


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure() -> None:
    cube = Cube.objects.get()
    bare_seconds = median(_seconds(bare) for _ in range(RUNS))
    first = _seconds(lambda: run(cube))
    stored = f"{Reading.objects.count():,} results, {LimitAlert.objects.count():,} alerts and {len(items()):,} items"
    again = median(_seconds(lambda: run(cube)) for _ in range(RUNS))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{cube.dates.get().rows:,} facts and {LIMITS:,} limits gave {stored}")
    print(f"{'  the bare grouped queries':40}{bare_seconds:8.2f} s")
    print(f"{'  the first evaluation':40}{first:8.2f} s, {first / bare_seconds:.1f}x")
    print(f"{'  a later one':40}{again:8.2f} s, {again / bare_seconds:.1f}x")
    print(f"{'  the status of every limit':40}{_seconds(lambda: standings(Limit.objects.all())):8.2f} s")
    print(f"{'  peak memory of the process':40}{megabytes:8,} MB, of a cap of {CAP_MB:,}")
