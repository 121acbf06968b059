"""When two spellings name the same level or member. Python and DuckDB must agree, so both stand here."""

import unicodedata

BLANK = "(blank)"

_INVISIBLE = "\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"
_SPACES = " \t\r\n\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}" + _INVISIBLE


def spelling(text: str) -> str:
    """A member as it is shown."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").strip(_SPACES) or BLANK


def fold(text: str) -> str:
    """What is left of a name without its case and outer spaces."""
    # DuckDB lowers one letter at a time, and so knows neither a dotted i nor a final sigma.
    lowered = spelling(text).replace("İ", "i").lower()
    return lowered.replace("ς", "\N{GREEK SMALL LETTER SIGMA}").replace("ß", "ss")


def spelling_sql(text: str) -> str:
    return f"coalesce(nullif(trim(replace(nfc_normalize({text}), chr(160), ' '), '{_SPACES}'), ''), '{BLANK}')"


def fold_sql(spelt: str) -> str:
    """`spelt` has been through `spelling_sql`."""
    return f"replace(replace(lower({spelt}), 'ς', '\N{GREEK SMALL LETTER SIGMA}'), 'ß', 'ss')"
