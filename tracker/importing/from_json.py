"""Alerts from JSON (a list, or one object) and from JSON Lines."""

import codecs
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from tracker.common import exactjson, jsonlist
from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import MAX_CELLS, MAX_ROWS, quote
from tracker.common.tables.spool import Scratch, Spool, pieces
from tracker.importing.source import Entry, Options, Source, assign_fields, defaults, require_fields, rfc3339

LINES_SUFFIXES = (".jsonl", ".ndjson")

_BLOCK = 256 * 1024
_ALERTS_AT_ONCE = 200
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")
_canonical = msgspec.json.Encoder(decimal_format="number", order="sorted")


def is_json(data: bytes, suffix: str) -> bool:
    opening = data[:200].decode(json.detect_encoding(data), "ignore")
    return suffix in (".json", *LINES_SUFFIXES) or bool(re.match(r'\s*(\[\s*)?\{\s*"', opening))


def read(file: IO[bytes], suffix: str, options: Options) -> Source:
    alerts = Spool[tuple[str, bytes]](Scratch())
    with TemporaryFile() as text:
        _copy_as_utf8(file, text)
        for piece in pieces(_split(text, suffix), _ALERTS_AT_ONCE):
            alerts.add(piece)
    digest = hashlib.sha256()
    keys: dict[str, object] = {}
    for _, raw in alerts:
        try:
            given = _parse(raw)
        except Invalid:
            digest.update(raw + b"\n")
        else:
            digest.update(_canonical.encode(given) + b"\n")
            keys.update(given)
    if keys:
        require_fields(keys, options, "key")
    return Source(len(alerts), _entries(alerts, options, digest.hexdigest()))


def _malformed(error: Exception) -> Invalid:
    return Invalid(f"The file is not JSON or JSON Lines ({error}).", code="malformed_json")


def _copy_as_utf8(file: IO[bytes], copy: IO[bytes]) -> None:
    encoding = json.detect_encoding(file.read(4))
    # Stray bytes pass through, so that they cost their own alert and no other.
    try:
        for text in codecs.iterdecode(_blocks(file), encoding, "surrogateescape"):
            copy.write(text.encode(errors="surrogateescape"))
    except UnicodeError as error:
        raise _malformed(error) from None


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _BLOCK), b"")


def _count(file: IO[bytes], mark: bytes) -> int:
    return sum(block.count(mark) for block in _blocks(file))


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank, with their numbers."""
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK) + file.readline(), b"")
    for number, written in enumerate(chain.from_iterable(map(bytes.splitlines, blocks)), 1):
        if line := written.rstrip():
            yield number, line


def _split(file: IO[bytes], suffix: str) -> Iterator[tuple[str, bytes]]:
    """Each alert's place in the file, and its bytes."""
    opening = next(filter(None, map(bytes.lstrip, _blocks(file))), b"")
    if not opening:
        raise Invalid("The file is empty.", code="empty_file")
    is_list = opening.startswith(b"[")
    if is_list and suffix not in LINES_SUFFIXES:
        return _elements(file)
    if max(_count(file, b"\n"), _count(file, b"\r")) > MAX_ROWS:
        raise TooLarge(f"The file has more than {MAX_ROWS:,} lines. Split it.")
    lines = (line if index else line.lstrip() for index, (_, line) in enumerate(_lines(file)))
    has_object_line = any(line.startswith(b"{") and line.endswith(b"}") for line in lines)
    if is_list and not has_object_line:
        return _elements(file)
    (_, first), *more = islice(_lines(file), 2)
    # A first line that is whole shows that the file is not one value, without reading it all.
    if not has_object_line or not more or _fault(first):
        whole = b"".join(_blocks(file)).strip()
        if not (fault := _fault(whole)):
            return iter([("Alert 1", whole)])
        if not has_object_line:
            raise fault
    return ((f"Line {number}", line.lstrip()) for number, line in _lines(file))


def _fault(data: bytes) -> Invalid | None:
    try:
        msgspec.json.decode(data, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        return _malformed(error)
    return None


def _elements(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    if _count(file, b",") > MAX_CELLS:
        raise TooLarge(f"The list has more than {MAX_CELLS:,} values. Split it.")
    file.seek(0)
    for number, raw in enumerate(jsonlist.elements(file, 2 * MAX_CELLS), 1):
        if number > MAX_ROWS:
            raise TooLarge(f"The list has more than {MAX_ROWS:,} alerts. Split it.")
        yield f"Alert {number}", raw


def _parse(raw: bytes) -> dict[str, Any]:
    value = exactjson.loads(raw)
    if not isinstance(value, dict):
        raise Invalid("An alert must be a JSON object.")
    # Fewer brackets cannot nest too deep to be written out again.
    if raw.count(b"[") + raw.count(b"{") > exactjson.MAX_DEPTH:
        for name, member in value.items():
            exactjson.check_value(member, name)
    return value


def _entries(alerts: Iterable[tuple[str, bytes]], options: Options, digest: str) -> Iterator[Entry]:
    assign = lru_cache(partial(assign_fields, options=options))
    for position, (place, raw) in enumerate(alerts, 1):
        try:
            given = _parse(raw)
        except Invalid:
            # The engine fails on the same bytes, and says why.
            yield Entry(place, raw)
            continue
        try:
            alert = _alert(given, assign)
        except Invalid as refusal:
            yield Entry(place, raw, refusal)
            continue
        yield Entry(place, exactjson.encode(defaults(options, digest, position) | alert))


def _alert(given: dict[str, Any], assign: Callable[[tuple[str, ...]], dict[str, str]]) -> dict[str, Any]:
    keys = assign(tuple(given))
    alert = {field: given[key] for field, key in keys.items() if given[key] not in (None, "")}
    if isinstance(time := alert.get("time"), str) and _ISO_TIME.fullmatch(time):
        with suppress(ValueError):
            alert["time"] = rfc3339(datetime.fromisoformat(time))

    payload = {} if given.get("payload") is None else given["payload"]
    if not isinstance(payload, dict):
        raise Invalid("The payload must be a JSON object.")
    taken = {"payload", *keys.values()}
    extra = {key: value for key, value in given.items() if key not in taken}
    for key in extra:
        if key in payload and payload[key] != extra[key]:
            raise Invalid(f"{quote(key)} has one value in the payload and another beside it. Rename one.")
    return alert | {"payload": payload | extra}
