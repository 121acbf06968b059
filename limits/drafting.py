"""From what someone wrote, in a form, a request, a spreadsheet or a file, to terms that make sense."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any

from django.core.exceptions import ValidationError

from limits import scope
from limits.rules import KpiType
from limits.terms import Increase, Polling, Terms
from tracker.common import exactjson
from tracker.common.decimals import plain
from tracker.common.errors import Invalid
from tracker.common.schedules import today, validate_cron

Said = Mapping[str, Any]
"""Some of a limit's terms, by name, each as `read` gives it."""

REQUIRED = ("name", "measure", "kpi_type", "values", "start_date", "polling")

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_FLAGS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(("false", "no", "off", "n", "0"), False)
# An increase was approved for one measure and one bound, and means nothing for another.
UNDER_INCREASES = ("measure", "scope", "kpi_type", "values", "absolute", "currency")
_FIELD_OF_CODE = {"invalid_scope": "scope", "invalid_values": "values", "invalid_warning": "warning_values"}


class BadTerm(Invalid):
    code = "invalid_limit"

    def __init__(self, field: str, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail, code=code)
        self.field = field


def _wrong(name: str, wanted: str, given: Any) -> BadTerm:
    return BadTerm(name, f"{name} must be {wanted}, not {str(given)[:60]!r}.")


def read_text(name: str, given: Any, longest: int = 200, *, lines: bool = False) -> str:
    if not isinstance(given, str | None):
        raise _wrong(name, "text", given)
    exactjson.check_text(given or "", name, longest)
    text = unicodedata.normalize("NFC", given or "").replace("\r\n", "\n").strip()
    if not lines and re.search(r"[\x00-\x1f]", text):
        raise _wrong(name, "one line of text", text)
    return text


def _number(name: str, given: Any, digits: int = 28, places: int = 10) -> Decimal:
    if not isinstance(given, str | int | Decimal) or not _NUMBER.fullmatch(text := str(given).strip()):
        raise _wrong(name, "a number like 1500000.25, with no thousands separator", given)
    written = plain(Decimal(text))
    whole, _, fraction = written.lstrip("-").partition(".")
    if len(whole) > digits or len(fraction) > places:
        raise _wrong(name, f"a number with at most {digits} digits before the point and {places} after it", given)
    return Decimal(written)


def _numbers(name: str, given: Any) -> tuple[Decimal, ...]:
    listed = given if isinstance(given, list | tuple) else [] if given in (None, "") else [given]
    if len(listed) > 2:
        raise BadTerm(name, f"{name} holds one number or two, with no thousands separators, not {len(listed)}.")
    return tuple(_number(name, each) for each in listed)


def _percentage(name: str, given: Any) -> Decimal | None:
    given = given.removesuffix("%") if isinstance(given, str) and len(given) > 1 else given
    return None if given in (None, "") else _number(name, given, 3, 4)


def read_date(name: str, given: Any) -> date | None:
    if given in (None, ""):
        return None
    with suppress(ValueError):
        return date.fromisoformat(str(given).strip())
    raise _wrong(name, "a date like 2026-01-31", given)


def _flag(name: str, given: Any) -> bool:
    if (flag := _FLAGS.get(str(given or False).strip().casefold())) is None:
        raise _wrong(name, "true or false", given)
    return flag


def _choice(choices: type[StrEnum]) -> Callable[[str, Any], StrEnum]:
    squeeze = partial(re.compile(r"[\s_-]").sub, "")
    known = {squeeze(each.casefold()): each for each in choices}

    def choose(name: str, given: Any) -> StrEnum:
        if (chosen := known.get(squeeze(str(given).casefold()))) is None:
            raise _wrong(name, f"one of {', '.join(choices)}", given)
        return chosen

    return choose


def _currency(name: str, given: Any) -> str:
    if not re.fullmatch(r"([A-Z]{3})?", code := read_text(name, given).upper()):
        raise _wrong(name, "a code of three letters, like USD", given)
    return code


READERS: dict[str, Callable[[str, Any], Any]] = {
    "name": read_text,
    "limit_id": read_text,
    "description": partial(read_text, longest=2000, lines=True),
    "measure": read_text,
    "scope": partial(read_text, longest=scope.MAX_LENGTH),
    "kpi_type": _choice(KpiType),
    "values": _numbers,
    "absolute": _flag,
    "warning_threshold": _percentage,
    "warning_values": _numbers,
    "currency": _currency,
    "start_date": read_date,
    "end_date": read_date,
    "polling": _choice(Polling),
    "rate": read_text,
}


def read(written: Mapping[str, Any]) -> Said:
    """Give each value its type. None or empty text stands for having none, and what is left out stays out."""
    if unknown := written.keys() - READERS.keys():
        raise BadTerm("", f"A limit has no field {min(unknown)[:40]!r}. It has: {', '.join(READERS)}.")
    return {name: READERS[name](name, value) for name, value in written.items()}


def draft(said: Said, base: Terms | None = None) -> Terms:
    """A new limit's terms, or those of `base` with these changes. Whether they fit a cube is checked apart."""
    for name in REQUIRED:
        if not said.get(name, base):
            raise BadTerm(name, f"A limit needs its {name}.")
    terms = replace(base, **_implied(said) | dict(said)) if base else Terms(**said)
    if base and any(getattr(terms, name) != getattr(base, name) for name in UNDER_INCREASES):
        terms = replace(terms, increases=())
    _check(terms)
    return terms


def increased(base: Terms, said: Said) -> Terms:
    """`said` has the looser values, the last day, and perhaps the first day and warning values."""
    if other := said.keys() - {"values", "warning_values", "start_date", "end_date"}:
        raise BadTerm(min(other), f"A temporary increase cannot change the {min(other)}.")
    if not said.get("end_date"):
        raise BadTerm("end_date", "A temporary increase needs its end_date, the last day on which it holds.")
    start = said.get("start_date") or today()
    increase = Increase(start, said["end_date"], said.get("values", ()), said.get("warning_values", ()))
    check_increase(base, increase)
    return base if base.increases[-1:] == (increase,) else replace(base, increases=(*base.increases, increase))


def check_increase(terms: Terms, increase: Increase) -> None:
    if increase.end_date < max(increase.start_date, today()):
        raise BadTerm("end_date", f"The increase would end on {increase.end_date}, before its start or before today.")
    if not terms.overlaps(increase.start_date, increase.end_date):
        raise BadTerm("start_date", "The increase lies outside the limit's own dates.")
    raised = terms.raised_by(increase)
    with _naming_fields():
        raised.check()
    if not raised.is_looser_than(terms.rule):
        raise BadTerm(
            "values", f"A temporary increase must allow more than the limit does. Its breach is: {terms.rule}."
        )


def _implied(said: Said) -> dict[str, Any]:
    """What a change does away with, unless it says otherwise."""
    implied: dict[str, Any] = {}
    if said.get("warning_values"):
        implied["warning_threshold"] = None
    if said.get("warning_threshold") is not None:
        implied["warning_values"] = ()
    if said.get("polling", Polling.INTRADAY) is not Polling.INTRADAY:
        implied["rate"] = ""
    return implied


def _check(terms: Terms) -> None:
    with _naming_fields():
        scope.parse(terms.scope)
        terms.rule.check()
    if terms.end_date and terms.end_date < terms.start_date:
        raise BadTerm("end_date", f"The limit would end on {terms.end_date}, before it starts.")
    if terms.rate and terms.polling is not Polling.INTRADAY:
        raise BadTerm("rate", "Only an Intraday limit has a rate.")
    if terms.rate:
        _check_rate(terms.rate)


@lru_cache
def _check_rate(rate: str) -> None:
    try:
        validate_cron(rate)
    except ValidationError as error:
        raise BadTerm("rate", error.messages[0]) from None


@contextmanager
def _naming_fields() -> Iterator[None]:
    try:
        yield
    except Invalid as refusal:
        raise BadTerm(_FIELD_OF_CODE[refusal.code], refusal.detail, code=refusal.code) from None
