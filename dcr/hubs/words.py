"""How a profile is cut into words, alike for what is stored and for what is searched."""

import re

MAX_INDEXED_CHARACTERS = 4000

# Letters and digits only, so a word never needs quoting inside a tsvector or a tsquery.
_WORD = re.compile(r"[^\W_]{1,100}")


def vector(text: str) -> str:
    """A tsvector literal."""
    return " ".join(_WORD.findall(text[:MAX_INDEXED_CHARACTERS].casefold()))


def query(text: str) -> str:
    """A tsquery literal that asks for every word. A last word of three or more letters may be unfinished."""
    words = _WORD.findall(text.casefold())
    if words and len(words[-1]) >= 3 and words[-1].isalpha():
        words[-1] += ":*"
    return " & ".join(words)
