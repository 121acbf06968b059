"""Says how far a long step has come: as a bar on a terminal, and elsewhere as a line every few seconds."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

Advance = Callable[[int], object]
LINE_SECONDS = 5.0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def size(count: float) -> str:
    return str(tqdm.format_sizeof(count, "B"))


@contextmanager
def step(name: str, total: int | None = None) -> Iterator[Advance]:
    """Yields what to call with each number of bytes. Time is shown to pass even while none move."""
    done, started, over = 0, time.monotonic(), threading.Event()
    bar = tqdm(desc=name, total=total, unit="B", unit_scale=True, disable=None, leave=False)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        bar.update(count)

    def amount() -> str:
        return f"{size(done)}{f' of {size(total)}' if total else ''} in " if done else ""

    def report() -> None:
        while not over.wait(LINE_SECONDS if bar.disable else 1):
            if bar.disable:
                say(f"{name}: {amount()}{time.monotonic() - started:.0f} s so far")
            else:
                bar.refresh()

    if bar.disable:
        say(f"{name}...")
    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield advance
    finally:
        over.set()
        reporter.join()
        bar.close()
    say(f"{name}: done, {amount()}{time.monotonic() - started:.1f} s")
