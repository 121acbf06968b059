"""Keeps requests that read slow cubes from taking all of a web process's threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import NamedTuple

from limits.models import Cube
from tracker.common.errors import Unavailable

MOST = 8
MOST_FOR_A_CUBE = 3
STALLED_SECONDS = 5


class _Visit(NamedTuple):
    cube_id: int
    since: float


_inside: list[_Visit] = []
_changed = threading.Condition()


class Busy(Unavailable):
    code = "cube_busy"


@contextmanager
def admitted(cube: Cube) -> Iterator[None]:
    """A request waits for its place while the line moves, and is refused once it has stalled."""
    with _changed:
        while ahead := _in_the_way(cube):
            patience = ahead[-1].since + STALLED_SECONDS - monotonic()
            if patience <= 0:
                raise Busy(f"Too many slow requests are reading facts to read those of {cube}. Try again shortly.")
            _changed.wait(patience)
        _inside.append(visit := _Visit(cube.pk, monotonic()))
    try:
        yield
    finally:
        with _changed:
            _inside.remove(visit)
            _changed.notify_all()


def _in_the_way(cube: Cube) -> list[_Visit]:
    own = [visit for visit in _inside if visit.cube_id == cube.pk]
    if len(own) >= MOST_FOR_A_CUBE:
        return own
    return _inside if len(_inside) >= MOST else []
