"""Exact numbers as text."""

from decimal import Decimal


def plain(number: Decimal) -> str:
    """All its digits, with no exponent and no zeros after the last."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def grouped(number: Decimal) -> str:
    """The same, with a comma between thousands."""
    return f"{Decimal(plain(number)):,f}"
