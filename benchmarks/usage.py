"""What a running server's processes have used."""

from collections import Counter
from contextlib import suppress

import psutil

from tests.support.server import Server


def cpu_seconds(server: Server) -> Counter[str]:
    """By the processes' names, and with those that have ended."""
    seconds: Counter[str] = Counter()
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            seconds[process.name()] += sum(process.cpu_times()[:4])
    return seconds


def megabytes(server: Server) -> float:
    """Their proportional set size, which counts shared pages once."""
    size = 0
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            size += process.memory_full_info().pss
    return size / 1e6
