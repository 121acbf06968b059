"""From text to a tree of terms. Nothing here knows which fields there are."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken

from tracker.common.errors import Invalid, TooLarge

MAX_LENGTH = 4096
MAX_TERMS = 200
MAX_DEPTH = 10

_QUOTED = r'"(?:[^"\\]|\\[\s\S])*"'
_PART = rf'(?:{_QUOTED}|[^\s()".:=<>!]+)'
_NAME = rf"[A-Za-z_]+(?:\.{_PART})*"
_OPERATOR = r"<>|:?[<>]=?|[!=]=|[:=]"
_VALUE = rf"{_QUOTED}|[^\s()]+"
_CONDITION = re.compile(rf"({_NAME})\s*({_OPERATOR})\s*({_VALUE})?")

_GRAMMAR = rf"""
    ?either: both (_OR both)*
    ?both: term (_AND? term)*
    ?term: _NOT term -> negation
        | _OPEN either _CLOSE
        | (CONDITION | PHRASE | WORD) -> leaf

    _OR.4: /or(?![^\s()"])/i
    _AND.4: /and(?![^\s()"])/i
    _NOT.4: /not(?![^\s()"])/i
    CONDITION.3: /{_CONDITION.pattern}/
    PHRASE.2: /{_QUOTED}/
    WORD: /[^\s()]+/
    _OPEN: "("
    _CLOSE: ")"
    %ignore /\s+/
"""


@dataclass(frozen=True)
class Words:
    text: str
    is_quoted: bool = False


@dataclass(frozen=True)
class Condition:
    name: str
    operator: str
    value: Words | None
    source: str


@dataclass(frozen=True)
class Not:
    term: "Node"


@dataclass(frozen=True)
class All:
    terms: tuple["Node", ...]


@dataclass(frozen=True)
class Either:
    terms: tuple["Node", ...]


Node = Words | Condition | Not | All | Either


def quoted(text: str) -> str:
    """A value as it is written in a search, to stand for just itself."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _words(source: str) -> Words:
    if re.fullmatch(_QUOTED, source):
        return Words(re.sub(r'\\(["\\])', r"\1", source[1:-1]), is_quoted=True)
    return Words(source)


def path(name: str) -> tuple[str, ...]:
    """The parts of a name such as `payload.legs."trade id"`."""
    return tuple(_words(part).text for part in re.findall(rf"{_QUOTED}|[^.]+", name))


def _leaf(token: Token) -> Node:
    if token.type != "CONDITION" or not (parts := _CONDITION.fullmatch(token)):
        return _words(str(token))
    name, written, value = parts.groups()
    operator = written.replace("<>", "!=").lstrip(":=") or ":"
    return Condition(name, operator, _words(value) if value else None, str(token))


class _Tree(Transformer[Token, Node]):
    def either(self, terms: list[Node]) -> Node:
        return Either(tuple(terms))

    def both(self, terms: list[Node]) -> Node:
        return All(tuple(terms))

    def negation(self, terms: list[Node]) -> Node:
        return terms[0].term if isinstance(terms[0], Not) else Not(terms[0])

    def leaf(self, tokens: list[Token]) -> Node:
        return _leaf(tokens[0])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic", transformer=_Tree())


def parse(text: str) -> Node:
    """Raises TooLarge past a limit, and Invalid where brackets or operators are out of place."""
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"A search takes at most {MAX_LENGTH:,} characters.")
    tokens = list(_parser().lex(text))
    if (
        sum(len(token.split()) for token in tokens if token.type in ("WORD", "CONDITION"))
        + sum(token.type == "PHRASE" for token in tokens)
        > MAX_TERMS
    ):
        raise TooLarge(f"A search takes at most {MAX_TERMS} words, phrases and conditions.")
    depth = 0
    for token in tokens:
        depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
        if depth > MAX_DEPTH:
            raise Invalid(f"Brackets go at most {MAX_DEPTH} deep.")
    if depth:
        raise Invalid(f"A bracket is not {'closed' if depth > 0 else 'opened'}.")
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise Invalid(f"Nothing follows {tokens[-1]}." if tokens else "There is nothing to search for.") from None
        raise Invalid(f"A word or a condition is missing before {error.token}.") from None
    node: Node = tree
    return node


def flat(text: str) -> Node:
    """For text that does not parse: all of its terms, with operators as words and without brackets."""
    tokens = dict.fromkeys(token for token in _parser().lex(text) if token.type not in ("_OPEN", "_CLOSE"))
    return All(tuple(map(_leaf, tokens)))
