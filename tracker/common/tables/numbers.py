"""What a cell means as a number, under each decimal mark."""

import re
from decimal import Decimal

from tracker.common.tables.cells import Cell, text_of

DECIMAL_MARKS = ("point", "comma")
MAX_LENGTH = 100

_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}",
    "--  '",
)
_CODE = re.compile(
    r"0\d+"  # 00123
    r"|\d{16,}"  # more digits than a spreadsheet or a browser keeps
    r"|\d+[eE]\d+"  # 1E5, or a CUSIP
    r"|\+\d[\d ]{7,}"  # a telephone number
    r"|([12]\d\d|\d\d?)(\.([12]\d\d|\d\d?)){3}"  # an IP address
)


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    # Thousands come in threes or, in India, in twos before the last three.
    whole = rf"\d+|[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{3}}(?P=group))*\d{{3}}"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    return re.compile(
        rf"(?=[{mark}]?\d)(?P<whole>{whole}{indian})?(?:[{mark}](?P<fraction>\d+))?(?P<power>[eE][-+]?\d\d?)?",
        re.ASCII,
    )


_WITH_POINT, _WITH_COMMA = _grammar(".", ","), _grammar(",", ".")
# What most programs write, but for three decimal places, which may be thousands.
_USUAL = re.compile(r"-?[0-9]+(\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_NO_GROUPS = str.maketrans("", "", "., '")


def readings(cell: Cell) -> tuple[Decimal | None, Decimal | None]:
    """The number if the decimal mark is a point, and if it is a comma."""
    if isinstance(cell, Decimal):
        return cell, cell
    if len(cell) > MAX_LENGTH:
        return None, None
    if usual := _USUAL.fullmatch(cell):
        number = Decimal(cell.rstrip("0") if usual[1] else cell) or Decimal(0)
        return number, None if usual[1] else number
    sign, digits = _split_sign(cell if cell.isascii() else cell.translate(_TYPOGRAPHY))
    return _number(sign, _WITH_POINT.fullmatch(digits)), _number(sign, _WITH_COMMA.fullmatch(digits))


def is_code(cell: Cell) -> bool:
    """Whether the cell is an identifier, which reading it as a number would damage."""
    return bool(_CODE.fullmatch(text_of(cell)))


def plain(number: Decimal) -> Decimal:
    """One spelling for 12.50 and 1.25E1. `normalize` would round to 28 digits, and spell 100 as 1E+2."""
    text = f"{number:f}"
    return Decimal(text.rstrip("0") if "." in text else text) if number else Decimal(0)


def _split_sign(text: str) -> tuple[str, str]:
    if text.startswith(("-", "+")):
        return text[0], text[1:]
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1].strip()
    if text.endswith("-"):
        return "-", text[:-1]
    return "", text


def _number(sign: str, match: re.Match[str] | None) -> Decimal | None:
    if not match:
        return None
    parts = match.groupdict("")
    return plain(Decimal(f"{sign}{parts['whole'].translate(_NO_GROUPS)}.{parts['fraction']}{parts['power']}"))
