"""Import, export, end of day, verify, backup and restore at two sizes: python -m benchmarks.growth [ITEMS ITEMS]

Each is run as a user runs it, beside a server of its own size. Seconds include a command's start. Memory is the peak of
the largest process: the command, a program that it starts or, for an export, a web process. Restore starts its own
PostgreSQL, whose shared buffers count as they fill.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from benchmarks import alerts
from tests.support.server import CHECKOUT, Server, wait_for

SIZES = 20_000, 200_000
ITEMS_A_SYM = 20_000
_CONFIGURATION = """
trackers:
  - name: LateTrade
    queues: [{name: Open, state: initial}, {name: Closed, state: final, resolutions: [Resolved]}]
    transitions: [{name: Close, from: Open, to: Closed}]
"""
# One item in 5,000 has a file of 1 MB.
_ITEMS_A_FILE, _FILE_BYTES = 5000, 1_000_000


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_alerts(path: Path, count: int) -> None:
    def row(number: int) -> dict[str, Any]:
        alert: dict[str, Any] = alerts.alert(sym=f"S{number // ITEMS_A_SYM}.L")
        return {name: alert[name] for name in ("sym", "alertkey", "severity", "summary")} | alert["payload"]

    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, row(0))
        writer.writeheader()
        writer.writerows(map(row, range(count)))


def command(server: Server, *arguments: str | Path, says: str = "") -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        started, program = time.perf_counter(), [sys.executable, CHECKOUT / "manage.py", *arguments]
        process = subprocess.Popen(program, env=server.env, stdout=output, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if says not in (said := output.read()) or process.returncode:
            raise SystemExit(f"{arguments[0]} did not do its work: {said}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def export(server: Server, client: httpx.Client, count: int) -> Cost:
    def download() -> int:
        with client.stream("GET", "items/export/", params={"kind": "csv"}) as response:
            return sum(block.count(b"\n") for block in response.raise_for_status().iter_bytes())

    python = [each for each in server.processes() if "postgres" not in each.name()]
    busy = {each: each.cpu_times().user for each in python}
    peaks, started = dict.fromkeys(python, 0), time.perf_counter()
    with ThreadPoolExecutor() as pool:
        lines = pool.submit(download)
        while not lines.done():
            peaks = {each: max(peak, each.memory_info().rss) for each, peak in peaks.items()}
            time.sleep(0.05)
    seconds, served_by = time.perf_counter() - started, max(python, key=lambda each: each.cpu_times().user - busy[each])
    if lines.result() != count + 1:
        raise SystemExit(f"The export has {lines.result():,} lines for {count:,} items.")
    return Cost(seconds, peaks[served_by] / 2**20)


def work(client: httpx.Client, count: int) -> None:
    """Attaches some files, and closes every item."""
    for item in range(1, count + 1, _ITEMS_A_FILE):
        files = {"file": ("call.pdf", os.urandom(_FILE_BYTES))}
        client.post("bulk/attach/", data={"items": str(item)}, files=files).raise_for_status()
    for start in range(0, count, ITEMS_A_SYM):
        order = {"filter": {"sym": f"S{start // ITEMS_A_SYM}.L"}, "transition": "Close", "resolution": "Resolved"}
        job = client.post("bulk/transition/", json=order).raise_for_status().headers["Location"]
        wait_for(lambda job=job: time.sleep(0.1) or client.get(job).json()["state"] != "running", "a bulk job", 600)


def let_settle(server: Server) -> None:
    """The sweeps follow each flood of changes, and would be timed with whatever came next."""
    python = [each for each in server.processes() if "postgres" not in each.name()]

    def is_quiet() -> bool:
        before = sum(each.cpu_times().user for each in python)
        time.sleep(1)
        return sum(each.cpu_times().user for each in python) - before < 0.1

    wait_for(is_quiet, "the sweeps", 600)


def measure(count: int) -> Iterator[tuple[str, Cost]]:
    with Server() as server, closing(Server()) as empty:
        configuration, rows, backup = (server.folder / name for name in ("desk.yaml", "alerts.csv", "desk.tar"))
        configuration.write_text(_CONFIGURATION)
        server.run("apply", configuration)
        write_alerts(rows, count)
        yield "a command's start alone", command(server, "token", "admin")
        yield "import_alerts", command(server, "import_alerts", rows, "--tracker=LateTrade", says=f"{count} created")
        with httpx.Client(base_url=f"{server.url}/api/v1/", headers=server.bearer("admin"), timeout=600) as client:
            work(client, count)
            let_settle(server)
            yield "export as CSV", export(server, client, count)
        yield "end_of_day", command(server, "end_of_day", says=f"Wrote {count:,} items")
        yield "verify", command(server, "verify", says="The record is whole.")
        yield "backup", command(server, "backup", backup)
        yield "restore", command(empty, "restore", backup)


def main(small: int = SIZES[0], large: int = SIZES[1]) -> None:
    before = dict(measure(small))
    sizes = f"{small:>10,}{large:>10,}{'ratio':>8}"
    print(f"{'':26}{'Seconds':>28}{'Peak MB':>32}\n{'Items':26}{sizes}    {sizes}")
    for name, cost in measure(large):
        seconds, megabytes = zip(before[name], cost, strict=True)
        figures = (
            f"{a:10,.{places}f}{b:10,.{places}f}{b / a:7.1f}x" for (a, b), places in ((seconds, 1), (megabytes, 0))
        )
        print(f"{name:26}{'    '.join(figures)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
