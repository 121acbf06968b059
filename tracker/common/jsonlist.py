"""Cut a JSON array into its elements' bytes, so that a malformed element spoils no other."""

import re

import msgspec

from tracker.common.errors import Invalid, TooLarge

# Above this many commas, the fast decoder could build a vast list before its length is seen.
_MAX_COMMAS = 1_000_000
_MAX_MARKS = 4_000_000

_decoder = msgspec.json.Decoder(list[msgspec.Raw])
_UP_TO_NEXT_MARK = re.compile(rb'(?:[^"\[\]{},]++|"(?:[^"\\]++|\\.)*+")*+([\[\]{},])', re.DOTALL)


def is_list(body: bytes) -> bool:
    return re.match(rb"\s*\[", body) is not None


def split(body: bytes, most: int, noun: str = "alerts") -> list[bytes]:
    """`body` is one for which `is_list` holds."""
    elements: list[msgspec.Raw] | list[bytes]
    try:
        elements = _decoder.decode(body) if body.count(b",") <= _MAX_COMMAS else _by_brackets(body, most)
    except (msgspec.DecodeError, RecursionError):
        elements = _by_brackets(body, most)
    if len(elements) > most:
        raise TooLarge(f"A list holds at most {most:,} {noun}.", code=f"too_many_{noun}")
    return [bytes(element) for element in elements]


def _by_brackets(body: bytes, most: int) -> list[bytes]:
    """Trust only quotes, brackets and commas. This gets past NaN, lone surrogates and deep nesting."""
    elements: list[bytes] = []
    depth, start, position = 0, 0, 0
    for _ in range(_MAX_MARKS):
        found = _UP_TO_NEXT_MARK.match(body, position)
        if found is None:
            break
        mark, position = found[1], found.end()
        if mark in b"[{":
            depth += 1
            start = start or position
            continue
        if depth == 1:
            if element := body[start : position - 1].strip():
                elements.append(element)
            start = position
            if len(elements) > most or (mark == b"]" and not body[position:].strip()):
                return elements
        if mark != b",":
            depth -= 1
            if depth == 0:
                break
    else:
        raise TooLarge(f"A list holds at most {_MAX_MARKS:,} commas and brackets. Send shorter lists.")
    raise Invalid("This is not a complete JSON list: its brackets or quotes do not pair up.", code="malformed_json")
