"""The body of Events/Publish, read as people paste it: perhaps with curly quotes and trailing commas."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pyjson5

from tracker.common import exactjson
from tracker.common.errors import Invalid, TooLarge
from tracker.common.tables import fold
from tracker.common.tables.delimited import decode

MAX_BYTES = 64 * 1024
MAX_TEXT = 2000

_STRAIGHT = str.maketrans("\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}", '""')


class Event(NamedTuple):
    entities: str
    cut_off: str
    tid: str
    topic: str
    title: str
    message: str


def read_event(body: bytes, query: Iterable[tuple[str, str]] = ()) -> Event:
    """Names are in any case. Those that are not ours only address the event, and decide nothing."""
    outer = list(_members(_decode(body), "The body"))
    inner = _members(_one(outer, "InnerBody"), "InnerBody")
    listed = _one(inner, "AdditionalParameters")
    if not isinstance(listed, list):
        raise Invalid("InnerBody needs AdditionalParameters, a list of objects with Key and Value.")
    pairs = (_members(each, "Each of AdditionalParameters") for each in listed)
    given = [(_text(_one(pair, "Key"), "Key"), _one(pair, "Value")) for pair in pairs]
    entities, cut_off = _one(given, "TradingEntityIds"), _one(given, "CutOff")
    for name, value in (("TradingEntityIds", entities), ("CutOff", cut_off)):
        if value is None:
            raise Invalid(f"AdditionalParameters needs the Key {name}, with a Value.", code="missing_parameter")
    return Event(
        _text(entities, "TradingEntityIds", MAX_BYTES),
        _text(cut_off, "CutOff"),
        _text(_one(outer, "TID"), "TID"),
        _text(_one(query, "topic") or _one(outer, "Topic"), "topic"),
        _text(_one(inner, "Title"), "Title"),
        _text(_one(inner, "Message"), "Message"),
    )


def _decode(body: bytes) -> Any:
    if len(body) > MAX_BYTES:
        raise TooLarge(f"A trigger's body takes at most {MAX_BYTES:,} bytes.")
    try:
        text = decode(body)
        try:
            return pyjson5.decode(text)
        except pyjson5.Json5DecoderException:
            # Only now, since inside a well-formed text a curly quote is a character like any other.
            return pyjson5.decode(text.translate(_STRAIGHT))
    except (pyjson5.Json5DecoderException, ValueError) as error:
        cause = str(error.args[0] if isinstance(error, pyjson5.Json5DecoderException) else error)[:200]
        raise Invalid(f"This is not JSON ({cause}).", code="malformed_json") from None


def _members(value: Any, name: str) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise Invalid(f"{name} must be an object.")
    return list(value.items())


def _one(members: Iterable[tuple[str, Any]], name: str) -> Any:
    found = [value for key, value in members if fold(key) == fold(name)]
    if len(found) > 1:
        raise Invalid(f"{name} is given more than once.")
    return found[0] if found else None


def _text(value: Any, name: str, most: int = MAX_TEXT) -> str:
    if type(value) is int and abs(value) < 10**30:
        return str(value)
    if not isinstance(value, str | None):
        raise Invalid(f"{name} must be text or a whole number.")
    exactjson.check_text(value or "", name, most)
    return value or ""
