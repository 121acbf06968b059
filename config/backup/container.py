"""The file: a plain tar, with the manifest first and every member's SHA-256 last.

Not `tarfile.TarFile`, which needs a member's size before its bytes, keeps every header in memory, and reads a file
that was cut short as one that ended.
"""

import hashlib
import re
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple

import msgspec

from config.backup.progress import Advance
from tracker.common.errors import Invalid

FORMAT = 1
MANIFEST, SECRET_KEY, DATABASE, DIGESTS = "manifest.json", "secret-key", "database.dump", "SHA256SUMS"
CHUNK = 1024 * 1024
_BLOCK = tarfile.BLOCKSIZE
_END = bytes(2 * _BLOCK)
_NAME = re.compile(r"\.?\w[\w.=-]*(/\.?\w[\w.=-]*)*", re.ASCII)


class _Versioned(msgspec.Struct):
    format: int


class Manifest(_Versioned):
    taken_at: str
    postgresql: int
    """The major version of the pg_dump that wrote it."""
    schema: str
    time_zone: str
    migrations: list[tuple[str, str]]


class Member(NamedTuple):
    name: str
    size: int
    chunks: Iterator[bytes]


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, CHUNK), b"")


class Writer:
    def __init__(self, file: IO[bytes], digests: IO[bytes], time: int) -> None:
        self._file, self._digests, self._time = file, digests, time

    def add(self, name: str, chunks: Iterable[bytes], advance: Advance = lambda count: None) -> None:
        self._digests.write(_line(name, self.unlisted(name, chunks, advance)))

    def unlisted(self, name: str, chunks: Iterable[bytes], advance: Advance = lambda count: None) -> str:
        start, size, digest = self._file.tell(), 0, hashlib.sha256()
        self._file.write(bytes(_BLOCK))
        for chunk in chunks:
            size += self._file.write(chunk)
            digest.update(chunk)
            advance(len(chunk))
        self._file.write(bytes(-size % _BLOCK))
        end = self._file.tell()
        self._file.seek(start)
        self._file.write(_header(name, size, self._time))
        self._file.seek(end)
        return digest.hexdigest()


@contextmanager
def writing(file: IO[bytes], time: int) -> Iterator[Writer]:
    with tempfile.TemporaryFile() as digests:
        writer = Writer(file, digests, time)
        yield writer
        digests.seek(0)
        writer.unlisted(DIGESTS, chunks_of(digests))
        file.write(_END)


def manifest_of(file: IO[bytes]) -> Manifest:
    file.seek(0)
    if file.read(len(MANIFEST) + 1) != f"{MANIFEST}\0".encode():
        raise Invalid(f"{file.name} is not a backup of Action Tracker, or its start is damaged.")
    text = next(next(members(file)).chunks, b"")
    try:
        if (found := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise Invalid(
                f"{file.name} has format {found}, and this version reads up to {FORMAT}. Upgrade Action Tracker first."
            )
        return msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeError):
        raise _damaged(file, "its manifest cannot be read") from None


def members(file: IO[bytes]) -> Iterator[Member]:
    """In order. A member's chunks are there until the next is asked for."""
    file.seek(0)
    while any(block := _exactly(file, _BLOCK)):
        start = file.tell()
        try:
            info = tarfile.TarInfo.frombuf(block, "ascii", "strict")
            sound = _NAME.fullmatch(info.name) and block == _header(info.name, info.size, int(info.mtime))
        except (tarfile.HeaderError, ValueError):
            sound = False
        if not sound or info.size < 0:
            raise _damaged(file, f"the header at byte {start - _BLOCK:,} cannot be read")
        yield Member(info.name, info.size, (_exactly(file, n) for n in _lengths(info.size)))
        file.seek(start + info.size)
        if any(_exactly(file, -info.size % _BLOCK)):
            raise _damaged(file, f"there are stray bytes after {info.name}")
    if any(_exactly(file, _BLOCK)) or file.read(1):
        raise _damaged(file, "it goes on after its end")


def check(file: IO[bytes], advance: Advance) -> dict[str, int]:
    """Reads every byte. Returns how many there are under each top-level name."""
    sizes: dict[str, int] = {}
    with tempfile.TemporaryFile() as found, tempfile.TemporaryFile() as listed:
        for name, size, chunks in members(file):
            if DIGESTS in sizes:
                raise _damaged(file, f"{name} comes after the list of digests")
            top, digest = name.partition("/")[0], hashlib.sha256()
            sizes[top] = sizes.get(top, 0) + size
            for chunk in chunks:
                (listed.write if name == DIGESTS else digest.update)(chunk)
                advance(len(chunk))
            if name != DIGESTS:
                found.write(_line(name, digest.hexdigest()))
        if lacking := {SECRET_KEY, DATABASE, DIGESTS} - sizes.keys():
            raise _damaged(file, f"it lacks {min(lacking)}")
        found.seek(0)
        listed.seek(0)
        for line in found:
            if listed.read(len(line)) != line:
                raise _damaged(file, f"{line.split()[1].decode()} does not match its digest")
        if listed.read(1):
            raise _damaged(file, "it lacks files that it lists")
    return sizes


def _header(name: str, size: int, time: int) -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.mtime, info.mode = size, time, 0o600
    # This format holds any size in the one block, and a name of 100 bytes.
    if len(block := info.tobuf(tarfile.GNU_FORMAT)) != _BLOCK:
        raise ValueError(f"The name {name} is too long.")
    return block


def _line(name: str, digest: str) -> bytes:
    return f"{digest}  {name}\n".encode()


def _lengths(size: int) -> Iterator[int]:
    return (min(CHUNK, size - start) for start in range(0, size, CHUNK))


def _exactly(file: IO[bytes], count: int) -> bytes:
    if len(data := file.read(count)) < count:
        raise Invalid(f"{file.name} is truncated: it ends too early. Copy it again, or use another backup.")
    return data


def _damaged(file: IO[bytes], how: str) -> Invalid:
    return Invalid(f"{file.name} is damaged: {how}. Copy it again, or use another backup.")
