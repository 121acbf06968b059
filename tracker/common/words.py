"""How text is cut into words, alike for what is stored and for what is searched.

A *line* is folded words with a space on each side of every word, and two spaces between separate values. So lines
can be joined as they are, a phrase is a substring of a line, and a line is a tsvector literal.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

# A tsvector takes a megabyte, which all of an item's lines share. Those that grow can reach twice their limit.
NAME_BYTES = 20_000
SUMMARY_BYTES = 50_000
PAYLOAD_BYTES = 300_000
COMMENT_BYTES = 200_000
ADDED_BYTES = 50_000
EARLIER_BYTES = 4000

CUT = "_"
"""The last word of a line that had no room for all of its text."""

_LONGEST_WORD = 100
_ASCII_WORDS = bytes(ord(each.lower() if each.isalnum() or each == "\0" else " ") for each in map(chr, range(128))) * 2
# Accents, Hebrew and Arabic vowel points, and what is invisible. Other marks, such as Devanagari's, spell the word.
_IGNORED = re.compile(
    r"[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u200c-\u200f\u2060\ufe00-\ufe0f]"
)
_PLAIN = str.maketrans({"\u0131": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe"})
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not set words apart. Each letter counts as a word.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u9fff\uac00-\ud7a3"
    r"\U00020000-\U0003ffff"
)


@cache
def _any_word() -> re.Pattern[str]:
    marks = "".join(each for each in map(chr, range(0x300, 0x10000)) if unicodedata.category(each)[0] == "M")
    return re.compile(
        rf"(?=[\w{marks}])[{_UNSPACED}]|[^\W_](?:(?![{_UNSPACED}_])[\w{marks}]){{0,{_LONGEST_WORD - 1}}}|\0"
    )


def fold(text: str) -> str:
    """Without case, accents or width."""
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _IGNORED.sub("", apart).translate(_PLAIN))


def split(text: str) -> list[str]:
    """Letters, digits and marks only, so a word never needs quoting inside a tsvector or a tsquery."""
    if text.isascii():
        # The same as below, in a third of the time, which every new item pays.
        found = text.replace("\0", " \0 ").encode().translate(_ASCII_WORDS).decode().split()
        if len(text) <= _LONGEST_WORD or max(map(len, found), default=0) <= _LONGEST_WORD:
            return found
    return _any_word().findall(fold(text))


def apart(values: Iterable[str]) -> str:
    """One text, in which no phrase runs from one value into the next. No stored text holds a NUL."""
    return "\0".join(values)


def line(text: str, most_bytes: int) -> str:
    if not text:
        return ""
    whole = " " + " ".join(split(text[:most_bytes])).replace("\0", "") + " "
    if len(text) <= most_bytes and len(whole.encode()) <= most_bytes:
        return whole
    encoded = whole.encode()[:most_bytes].rstrip()
    return f"{encoded.rpartition(b' ')[0].decode()}  {CUT} "


class Lines(NamedTuple):
    """What an alert says."""

    names: str
    summary: str
    payload: str

    @classmethod
    def of(cls, sym: str, alertkey: str, summary: str, values: str) -> "Lines":
        return cls(line(f"{sym}\0{alertkey}", NAME_BYTES), line(summary, SUMMARY_BYTES), line(values, PAYLOAD_BYTES))
