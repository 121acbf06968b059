"""10,000 limits over 8 sets of levels, against the bare grouped queries: python -m benchmarks.limits [FACTS ...]"""

import sys

from tests.support.server import Server

FACTS = (1_000_000, 10_000_000)


def main() -> None:
    for facts in [int(each) for each in sys.argv[1:]] or FACTS:
        with Server() as server:
            server.python(f"from benchmarks import limits_work; limits_work.prepare({facts})")
            # In a process of its own, so that its peak of memory is that of evaluating.
            print(server.python("from benchmarks import limits_work; limits_work.measure()"), flush=True)


if __name__ == "__main__":
    main()
