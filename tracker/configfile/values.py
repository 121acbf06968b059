"""Readers, which turn a node into one kind of value or say why it is not one."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import time, timedelta
from difflib import get_close_matches
from typing import Self, TypeVar

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.configfile import durations
from tracker.configfile.document import Node, Place

T = TypeVar("T")

FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?|24:00")


class Name(str):
    """A reference to something that is looked up later, when every file has been read."""

    place: Place

    @classmethod
    def read(cls, node: Node) -> Self:
        found = cls(name(node))
        found.place = node.place
        return found

    def look_up(self, noun: str, known: Mapping[str, T]) -> T:
        if self not in known:
            similar = nearest(self, known, cutoff=0.6)
            advice = f"Did you mean {similar!r}?" if similar else f"Declare it under {noun.split()[0]}s."
            raise self.place.error(f"Unknown {noun} {self!r}. {advice}")
        return known[self]


def nearest(word: str, words: Iterable[str], cutoff: float = 0) -> str | None:
    folded = {each.casefold(): each for each in words}
    return next((folded[match] for match in get_close_matches(word.casefold(), folded, 1, cutoff)), None)


def wrong(node: Node, expected: str) -> Invalid:
    found = {list: "a list", dict: "a mapping", type(None): "empty"}.get(type(node.value))
    return node.place.error(f"{node.key} must be {expected}, not {found or repr(str(node.value)[:60])}.")


def text(node: Node) -> str:
    if not isinstance(node.value, str | None):
        raise wrong(node, "text")
    exactjson.check_text(node.value or "", f"{node.place}: {node.key}")
    return unicodedata.normalize("NFC", node.value or "").strip()


def name(node: Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise wrong(node, "a name")
    return text(node)


def optional_name(node: Node) -> Name | None:
    return None if node.value in (None, "") else Name.read(node)


def names(node: Node) -> frozenset[Name]:
    if not isinstance(node.value, list):
        raise wrong(node, "a list of names, like [analysts], or [] for none")
    found: set[Name] = set()
    for each in map(Name.read, node.value):
        if each in found:
            raise each.place.error(f"Duplicate name {each!r} in {node.key}.")
        found.add(each)
    return frozenset(found)


def flag(node: Node) -> bool:
    if isinstance(node.value, str) and node.value.casefold() in FLAGS:
        return FLAGS[node.value.casefold()]
    raise wrong(node, "true or false")


def whole_number(node: Node) -> int:
    if isinstance(node.value, str) and node.value.isdecimal() and len(node.value) < 19:
        return int(node.value)
    raise wrong(node, "a whole number, 0 or more")


def duration(node: Node) -> timedelta | None:
    if not (written := text(node)):
        return None
    if (parsed := durations.parse_duration(written)) is None:
        raise node.place.error(f"{node.key} cannot be {written[:60]!r}. {durations.ADVICE}")
    return parsed


def time_of_day(node: Node) -> time:
    match = _TIME_OF_DAY.fullmatch(node.value) if isinstance(node.value, str) else None
    if match is None:
        raise wrong(node, "a time of day, like 09:00 or 17:30")
    return time(int(match[1] or 0), int(match[2] or 0))


def one_of(choices: list[str]) -> Callable[[Node], str]:
    def read(node: Node) -> str:
        if isinstance(node.value, str) and node.value.casefold() in choices:
            return node.value.casefold()
        raise wrong(node, f"one of {', '.join(choices)}")

    return read
