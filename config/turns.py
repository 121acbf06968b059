"""Has a process's threads take shorter turns while one of its requests is heavy.

After each query, a page waits for the interpreter until a busy thread's turn is over. Short turns at all times
would make a stream of small requests dearer.
"""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager

USUAL_SECONDS, SHORT_SECONDS = sys.getswitchinterval(), 0.0005
HEAVY_BYTES, HEAVY_AFTER_SECONDS = 64 * 1024, 0.15

_heavy: set[object] = set()


@contextmanager
def watching(body_bytes: int) -> Iterator[None]:
    """Around one request, on the event loop."""
    request = object()
    timer = asyncio.get_running_loop().call_later(
        0 if body_bytes >= HEAVY_BYTES else HEAVY_AFTER_SECONDS, _add, request
    )
    try:
        yield
    finally:
        timer.cancel()
        if _heavy:
            _heavy.discard(request)
            sys.setswitchinterval(SHORT_SECONDS if _heavy else USUAL_SECONDS)


def _add(request: object) -> None:
    _heavy.add(request)
    sys.setswitchinterval(SHORT_SECONDS)
