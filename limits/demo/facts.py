"""Made-up facts. A date always gives the same ones, but for what moves within the day."""

from collections.abc import Iterable
from datetime import date
from math import sin
from random import Random

# Region, desk and book, with the usual exposure in millions.
_BOOKS = [
    ("EMEA", "Rates", "Euro swaps", 21),
    ("EMEA", "Rates", "Gilts", 11),
    ("Americas", "Rates", "Treasuries", 9),
    ("EMEA", "Credit", "Investment grade", 17),
    ("Americas", "Credit", "High yield", 12),
    ("Americas", "Equities", "Index", 22),
    ("Asia", "Equities", "Single stocks", 13),
    ("EMEA", "FX", "Majors", 14),
    ("Asia", "FX", "Emerging", -9),
    ("Americas", "Commodities", "Energy", 11),
]
_PRODUCTS = {"Cash": 0.45, "Futures": 0.3, "Options": 0.25}
_BALANCES = {"USD": 42, "EUR": 27, "GBP": 16}
_BUILD_UP_DAYS = 12


def positions(days: Iterable[date], peak: date, moment: int = 0) -> bytes:
    """One book builds up towards `peak`, which takes its desk through its limit."""
    lines = ["Date,Region,Desk,Book,Product,Exposure,Profit"]
    for day in days:
        dice, within_day = Random(day.toordinal()), Random(moment)
        build_up = max(1 - (peak - day).days / _BUILD_UP_DAYS, 0)
        for number, (region, desk, book, usual) in enumerate(_BOOKS):
            size = usual * (1 + 0.06 * sin(day.toordinal() / 7 + 2 * number) + dice.uniform(-0.04, 0.04))
            size += 14 * build_up if number == 0 else 0
            for product, share in _PRODUCTS.items():
                exposure = 1e6 * size * share * (1 + within_day.uniform(-0.02, 0.02))
                profit = usual * share * dice.uniform(-11_000, 13_000)
                lines.append(f"{day},{region},{desk},{book},{product},{exposure:.2f},{profit:.2f}")
    return "\n".join(lines).encode()


def cash(days: Iterable[date]) -> bytes:
    lines = ["Date,Currency,Account,Balance"]
    for day in days:
        dice = Random(day.toordinal())
        for currency, usual in _BALANCES.items():
            for account in ("Central bank", "Custodian"):
                lines.append(f"{day},{currency},{account},{5e5 * usual * dice.uniform(0.85, 1.15):.2f}")
    return "\n".join(lines).encode()


def euro_rate(day: date) -> str:
    return f"{1.08 + 0.02 * sin(day.toordinal() / 11):.4f}"
