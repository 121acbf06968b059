"""Lists that live in a temporary file, so that a long table takes no more memory than a short one."""

import pickle
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar, overload

T = TypeVar("T")

CELLS_AT_ONCE = 30_000
_BYTES_IN_MEMORY = 1024 * 1024


def rows_at_once(width: int) -> int:
    """Many thousands of narrow rows would keep the garbage collector busier than the reading does."""
    return CELLS_AT_ONCE // (width + 20) + 1


def pieces(values: Iterable[T], size: int | None = None) -> Iterator[list[T]]:
    rest = iter(values)
    return iter(lambda: list(islice(rest, size or CELLS_AT_ONCE)), [])


class Scratch:
    """A file with no name, which any number of spools share, and which goes with the last of them."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, piece: Sequence[Any]) -> int:
        offset = self._file.seek(0, 2)
        self._file.write(pickle.dumps(piece))
        return offset

    def get(self, offset: int) -> Sequence[Any]:
        self._file.seek(offset)
        piece: Sequence[Any] = pickle.load(self._file)
        return piece


class Spool(Sequence[T]):
    """It grows at the end, and gives copies. `make` is applied to what was stored: named tuples pickle slowly."""

    def __init__(self, scratch: Scratch, make: Callable[[Any], T] | None = None) -> None:
        self._scratch, self._offsets, self._starts = scratch, array("q"), array("q", [0])
        self._first = self._end = 0
        self._read: Callable[[int], Sequence[T]] = (lambda at: [*map(make, scratch.get(at))]) if make else scratch.get
        # Looking rows up goes to and fro between the two ends of a table.
        self._recent = lru_cache(3)(self._read)

    def add(self, piece: Sequence[Any]) -> None:
        if piece:
            self._end += len(piece)
            self._offsets.append(self._scratch.put(piece))
            self._starts.append(self._end)

    def __len__(self) -> int:
        return self._end - self._first

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._pieces())

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "Spool[T]": ...
    def __getitem__(self, index: int | slice) -> "T | Spool[T]":
        """A slice reads nothing, and takes no step."""
        place = range(self._first, self._end)[index]
        if isinstance(place, int):
            piece = bisect_right(self._starts, place) - 1
            return self._recent(self._offsets[piece])[place - self._starts[piece]]
        part = object.__new__(Spool)
        vars(part).update(vars(self), _first=place.start, _end=place.start + len(place))
        return part

    def _pieces(self) -> Iterator[Sequence[T]]:
        read = self._recent if len(self) < self._starts[-1] else self._read
        for piece in range(bisect_right(self._starts, self._first) - 1, bisect_right(self._starts, self._end - 1)):
            if piece < len(self._offsets):
                start = self._starts[piece]
                yield read(self._offsets[piece])[max(self._first - start, 0) : self._end - start]
