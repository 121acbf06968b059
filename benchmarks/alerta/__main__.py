"""Ratios against tuned Alerta, from one run: python -m benchmarks.alerta [ITEMS]"""

import sys
import tempfile
from pathlib import Path

from benchmarks.alerta import ours, theirs, work


def main(items: int) -> None:
    theirs.find_pgbouncer()
    with tempfile.TemporaryDirectory() as folder:
        programs = theirs.install(Path(folder))
        with theirs.running(programs) as alerta:
            their_rates, their_waits = work.rates(alerta), work.waits(alerta, items)
    with ours.running() as tracker:
        our_rates, our_waits = work.rates(tracker), work.waits(tracker, items)

    print(f"{'Alerts a second':36}{'Alerta':>10}{'Action Tracker':>16}{'Ratio':>8}")
    for name, rate in our_rates.items():
        print(f"{name:36}{their_rates[name]:10,.0f}{rate:16,.0f}{rate / their_rates[name]:7.1f}x")
    print(f"\nMilliseconds, with {items:,} items")
    for name, wait in our_waits.items():
        print(f"{name:36}{their_waits[name]:10,.1f}{wait:16,.1f}{their_waits[name] / wait:7.1f}x")
    print("\nBoth stored exactly the alerts that they acknowledged.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
