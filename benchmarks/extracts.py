"""Loading and extracting books of 100,000 and a million rows: python -m benchmarks.extracts"""

import random
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from tests.support.server import CHECKOUT, Server

SIZES = (100_000, 1_000_000)
EXAMPLE = CHECKOUT / "docs" / "examples" / "trading"

# In a process of its own, with a new connection, so that the peaks of memory are those of the runs.
_MEASURE = """
import resource, statistics, threading, time, psutil
from django.db import transaction
from extracts import rules
from extracts.actions import runs, triggers
from tracker.common import sql
from tracker.common.actor import Actor
actor, backend = Actor.system("benchmark"), psutil.Process(sql.run("SELECT pg_backend_pid()")[0][0])
peak, times = 0, {"run": [], "read": [], "stored": []}

def watch():
    global peak
    while len(times["run"]) < 3:
        used = backend.memory_info()
        peak = max(peak, used.rss - getattr(used, "shared", 0))
        time.sleep(0.05)

def timed(name, work):
    started = time.perf_counter()
    work()
    times[name].append(time.perf_counter() - started)

def bare(prefix):
    with transaction.atomic():
        sql.run(rules.NO_NESTED_LOOPS)
        for number, query in enumerate((terms.inventory(), terms.physicals())):
            sql.run(f"{prefix.format(number)} {query}")
        transaction.set_rollback(True)

(watcher := threading.Thread(target=watch, daemon=True)).start()
for _ in range(3):
    timed("run", lambda: runs.run(actor, triggers.fire(actor, "BR", "20260131")[0].pk))
watcher.join()
request = ExtractRequest.objects.latest("pk")
assert request.status == "Done", request.detail
terms = rules.Rules(request.book_id, request.cut_off, False)
# With the server's own work_mem, which is more than a run allows itself.
for _ in range(3):
    timed("read", lambda: bare("EXPLAIN (ANALYZE, TIMING OFF)"))
    timed("stored", lambda: bare("CREATE TABLE bare_{} AS"))
run, read, stored = map(statistics.median, times.values())
print(f"  extract {run:.2f} s, of {request.inventory_rows:,} lots and {request.physical_rows:,} contracts")
print(f"  bare SQL, only read {read:.2f} s ({run / read:.1f}x); stored {stored:.2f} s ({run / stored:.1f}x)")
python = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(f"  peak memory: Python {python >> 10} MB, PostgreSQL {peak >> 20} MB")
"""


def write_book(folder: Path, rows: int) -> None:
    """A fifth are contracts, and the rest lots and movements in equal parts. Most of it is open at the cut-off."""
    rng, count = random.Random(1), rows // 5

    def day(blank: float = 0) -> str:
        return "" if rng.random() < blank else str(date(2026, 2, 5) - timedelta(days=rng.randrange(60)))

    def contracts() -> Iterator[str]:
        for n in range(count):
            side = "sale" if n % 2 else "purchase"
            yield f"BR,C{n},{side},entity,Sugar,Party {n % 500},{day()},{day(0.9)},{rng.randint(500, 5000)},MT"

    def lots() -> Iterator[str]:
        for n in range(2 * count):
            dates = f"{day()},{day(0.9)},{day(0.95)},{day(0.8)}"
            quantity = rng.randint(100, 30_000) / 100
            yield f"BR,L{n},C{rng.randrange(0, count, 2)},Sugar,Shed {n % 40},BR,{quantity},MT,{dates},yes,"

    def movements() -> Iterator[str]:
        for _ in range(2 * count):
            n = rng.randrange(count)
            yield f"BR,C{n},{rng.choice(['priced', 'invoiced']) if n % 2 else 'priced'},{day()},{rng.randint(1, 900)}"

    for table in (contracts, lots, movements):
        name = f"{table.__name__}.csv"
        (folder / name).write_text("\n".join([(EXAMPLE / name).read_text().splitlines()[0], *table()]))


def main() -> None:
    for rows in SIZES:
        # Never started, so that no listener takes the requests. Each command starts the database for itself.
        server = Server()
        try:
            server.run("apply", EXAMPLE.with_suffix(".yaml"))
            write_book(server.folder, rows)
            started = time.perf_counter()
            server.run("import_trading", server.folder)
            print(f"{rows:,} source rows\n  import_trading {time.perf_counter() - started:.1f} s", flush=True)
            print(f"  {server.python(_MEASURE)}", flush=True)
        finally:
            server.close()


if __name__ == "__main__":
    main()
