"""JSON Schema 2020-12, with exact numbers and with patterns that cannot backtrack."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any

import msgspec
from jsonschema import Draft202012Validator, FormatChecker, SchemaError, ValidationError, validators

from tracker.common import sql

FORMATS = FormatChecker(["email", "uuid", "ipv4", "ipv6"])


@FORMATS.checks("date", msgspec.ValidationError)
def _is_date(value: object) -> bool:
    return not isinstance(value, str) or bool(msgspec.convert(value, date))


@FORMATS.checks("date-time", msgspec.ValidationError)
def _is_time(value: object) -> bool:
    return not isinstance(value, str) or bool(msgspec.convert(value, Annotated[datetime, msgspec.Meta(tz=True)]))


def matches(text: str, pattern: str) -> bool:
    # Python's own engine can take hours over a short text, and cannot be interrupted.
    return bool(sql.run("SELECT %s::text ~ %s::text", text, pattern)[0][0])


def _pattern(validator: Any, pattern: str, value: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not matches(value, pattern):
        yield ValidationError(f"{value!r} does not match {pattern}")


def _multiple_of(validator: Any, step: int | Decimal, value: Any, schema: Any) -> Iterator[ValidationError]:
    if validator.is_type(value, "number") and Fraction(value) % Fraction(step):
        yield ValidationError(f"{value} is not a multiple of {step}")


def _is_integer(checker: Any, value: Any) -> bool:
    return type(value) is int or (isinstance(value, Decimal) and value == value.to_integral_value())


Validator = validators.extend(  # type: ignore[no-untyped-call]
    Draft202012Validator,
    {"pattern": _pattern, "multipleOf": _multiple_of},
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", _is_integer),
)


def sentence(error: ValidationError | SchemaError) -> str:
    message = re.sub(r"Decimal\('([^']*)'\)", r"\1", error.message)
    # A message starts with the value, and ends with what is wrong with it.
    message = message if len(message) <= 300 else f"{message[:100]} … {message[-200:]}"
    place = ".".join(map(str, error.absolute_path))[:200]
    return f"{place}: {message}." if place else f"{message}."
