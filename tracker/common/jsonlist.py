"""Cut a JSON array into its elements' bytes, so that a malformed element spoils no other."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

import msgspec

from tracker.common.errors import Invalid, TooLarge

# Above this many commas, the fast decoder could build a vast list before its length is seen.
_MAX_COMMAS = 1_000_000
_MAX_MARKS = 4_000_000
_BLOCK = 256 * 1024

_decoder = msgspec.json.Decoder(list[msgspec.Raw])
_UP_TO_NEXT_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{},])', re.DOTALL)


def is_list(body: bytes) -> bool:
    return re.match(rb"\s*\[", body) is not None


def split(body: bytes, most: int, noun: str = "alerts") -> list[bytes]:
    """`body` is one for which `is_list` holds."""
    found: list[msgspec.Raw] | list[bytes]
    try:
        found = _decoder.decode(body) if body.count(b",") <= _MAX_COMMAS else _by_brackets(body, most)
    except (msgspec.DecodeError, RecursionError):
        found = _by_brackets(body, most)
    if len(found) > most:
        raise TooLarge(f"A list holds at most {most:,} {noun}.", code=f"too_many_{noun}")
    return [bytes(element) for element in found]


def _by_brackets(body: bytes, most: int) -> list[bytes]:
    return list(islice(elements(io.BytesIO(body), _MAX_MARKS), most + 1))


def elements(file: IO[bytes], most_marks: int) -> Iterator[bytes]:
    """Trust only quotes, brackets and commas. This gets past NaN, lone surrogates and deep nesting."""
    body, depth, start, position = b"", 0, 0, 0
    for _ in range(most_marks):
        while not (found := _UP_TO_NEXT_MARK.match(body, position)) and (more := file.read(_BLOCK + len(body) - start)):
            body, start, position = body[start:] + more, 0, position - start
        if found is None:
            break
        mark, position = found[1], found.end()
        if mark in b"[{":
            depth += 1
            start = position if depth == 1 else start
            continue
        if depth == 1:
            if element := body[start : position - 1].strip():
                yield element
            start = position
            if mark == b"]" and not body[position:].strip() and not file.read().strip():
                return
        if mark != b",":
            depth -= 1
            if depth == 0:
                break
    else:
        raise TooLarge(f"A list holds at most {most_marks:,} commas and brackets. Send shorter lists.")
    raise Invalid("This is not a complete JSON list: its brackets or quotes do not pair up.", code="malformed_json")
