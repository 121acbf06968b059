"""Alerts from JSON (a list, or one object) and from JSON Lines."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

import msgspec

from tracker.common import exactjson, jsonlist
from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import MAX_CELLS, MAX_ROWS, quote
from tracker.importing.source import Entry, Options, Source, assign_fields, defaults, require_fields, rfc3339

LINES_SUFFIXES = (".jsonl", ".ndjson")

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ].+)?")
_canonical = msgspec.json.Encoder(decimal_format="number", order="sorted")


def is_json(data: bytes, suffix: str) -> bool:
    opening = data[:200].decode(json.detect_encoding(data), "ignore")
    return suffix in (".json", *LINES_SUFFIXES) or bool(re.match(r'\s*(\[\s*)?\{\s*"', opening))


def read(data: bytes, suffix: str, options: Options) -> Source:
    pieces = _split(_as_utf8(data), suffix)
    digest = hashlib.sha256()
    keys: dict[str, object] = {}
    for raw in pieces.values():
        try:
            given = _parse(raw)
        except Invalid:
            digest.update(raw + b"\n")
        else:
            digest.update(_canonical.encode(given) + b"\n")
            keys.update(given)
    if keys:
        require_fields(keys, options, "key")
    return Source(len(pieces), _entries(pieces, options, digest.hexdigest()))


def _malformed(error: Exception) -> Invalid:
    return Invalid(f"The file is not JSON or JSON Lines ({error}).", code="malformed_json")


def _as_utf8(data: bytes) -> bytes:
    # Stray bytes pass through, so that they cost their own alert and no other.
    try:
        return data.decode(json.detect_encoding(data), "surrogateescape").encode(errors="surrogateescape")
    except UnicodeError as error:
        raise _malformed(error) from None


def _split(data: bytes, suffix: str) -> dict[str, bytes]:
    """Each alert's bytes, by its place in the file."""
    whole = data.strip()
    if not whole:
        raise Invalid("The file is empty.", code="empty_file")
    has_object_line = re.search(rb"(^|[\r\n])\{[^\r\n]*\}[ \t]*([\r\n]|$)", whole)
    if whole.startswith(b"[") and not (suffix in LINES_SUFFIXES and has_object_line):
        return {f"Alert {number}": raw for number, raw in enumerate(_elements(whole), 1)}
    try:
        msgspec.json.decode(whole, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        if not has_object_line:
            raise _malformed(error) from None
    else:
        return {"Alert 1": whole}
    if max(whole.count(b"\n"), whole.count(b"\r")) >= MAX_ROWS:
        raise TooLarge(f"The file has more than {MAX_ROWS:,} lines. Split it.")
    return {f"Line {number}": line.strip() for number, line in enumerate(data.splitlines(), 1) if line.strip()}


def _elements(data: bytes) -> list[bytes]:
    if data.count(b",") > MAX_CELLS:
        raise TooLarge(f"The list has more than {MAX_CELLS:,} values. Split it.")
    # `jsonlist` is sized for requests, and gives up on a sound list as long as a file's may be.
    with suppress(msgspec.DecodeError, RecursionError):
        if len(elements := msgspec.json.decode(data, type=list[msgspec.Raw])) > MAX_ROWS:
            raise TooLarge(f"The list has more than {MAX_ROWS:,} alerts. Split it.")
        return [bytes(element) for element in elements]
    return jsonlist.split(data, MAX_ROWS)


def _parse(raw: bytes) -> dict[str, Any]:
    value = exactjson.loads(raw)
    if not isinstance(value, dict):
        raise Invalid("An alert must be a JSON object.")
    # Fewer brackets cannot nest too deep to be written out again.
    if raw.count(b"[") + raw.count(b"{") > exactjson.MAX_DEPTH:
        for name, member in value.items():
            exactjson.check_value(member, name)
    return value


def _entries(pieces: dict[str, bytes], options: Options, digest: str) -> Iterator[Entry]:
    assign = lru_cache(partial(assign_fields, options=options))
    for position, (place, raw) in enumerate(pieces.items(), 1):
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
