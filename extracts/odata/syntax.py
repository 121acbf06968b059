"""Turns an option's text into a tree, by grammar.lark."""

from functools import cache
from typing import TYPE_CHECKING, Any

from extracts.odata.errors import Malformed

if TYPE_CHECKING:
    from lark import Lark

Node = Any
"""One of lark's trees: `data` names its rule, and `children` holds trees and tokens."""


@cache
def _parser() -> "Lark":
    # Imported here, so that a process that serves no OData does not pay for it.
    from lark import Lark

    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", start=["expression", "orderby", "select"])


def parse(rule: str, text: str, option: str) -> Node:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start=rule)
    except UnexpectedInput as error:
        if getattr(getattr(error, "token", None), "type", "") == "$END":
            raise Malformed(f"{option} ends too soon.") from None
        start = error.pos_in_stream or 0
        raise Malformed(f"{option} cannot be read from character {start + 1}: {text[start:][:40]!r}.") from None


def unquoted(literal: str) -> str:
    return literal[1:-1].replace("''", "'")
