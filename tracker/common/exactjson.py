"""JSON whose numbers never pass through a float, and which PostgreSQL will always accept."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from tracker.common.errors import Invalid

MAX_DEPTH = 64
MAX_EXPONENT = 400
MAX_NUMBER_LENGTH = 1000

# The hook is for subclasses of str, such as rendered templates.
_encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=str.__str__)
encode = _encoder.encode


def exact_number(text: str) -> Decimal:
    """Read a JSON number that has a fraction or an exponent."""
    try:
        number = Decimal(text)
        if len(text) <= MAX_NUMBER_LENGTH and abs(number.adjusted()) <= MAX_EXPONENT:
            return number
    except InvalidOperation:
        pass
    raise Invalid(
        f"The number {text[:40]} is out of range: the limits are {MAX_NUMBER_LENGTH:,} digits "
        f"and an exponent of ±{MAX_EXPONENT}.",
        code="number_out_of_range",
    )


_decoder = msgspec.json.Decoder(float_hook=exact_number)


def dumps(value: Any) -> str:
    return encode(value).decode()


def loads(text: str | bytes | msgspec.Raw, decoder: msgspec.json.Decoder = _decoder) -> Any:
    try:
        return decoder.decode(text)
    except msgspec.ValidationError as error:
        raise Invalid(f"{str(error)[:300]}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise _malformed(text, error) from None
    except RecursionError:
        raise too_deep() from None


_ESCAPE_OR_LONE_SURROGATE = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


def _malformed(text: str | bytes | msgspec.Raw, error: Exception) -> Invalid:
    # The decoder reports a lone surrogate as, among other things, truncated input.
    raw = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
    if any(_ESCAPE_OR_LONE_SURROGATE.findall(raw)):
        return Invalid("The text holds a lone surrogate.", code="invalid_text")
    return Invalid(f"This is not valid JSON in UTF-8 ({error}).", code="malformed_json")


def too_deep() -> Invalid:
    return Invalid(f"Values are nested more than {MAX_DEPTH} deep.", code="too_deep")


def check_text(text: str, name: str, max_length: int | None = None) -> None:
    """Refuse text that is too long, or that PostgreSQL cannot store."""
    if max_length is not None and len(text) > max_length:
        raise Invalid(f"{name} is longer than {max_length:,} characters.", code="too_long")
    if "\0" in text:
        raise Invalid(f"{name} holds a NUL character.", code="invalid_text")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise Invalid(f"{name} holds a lone surrogate.", code="invalid_text") from None


def check_value(value: Any, name: str, depth: int = 0) -> None:
    """Refuse a value that is nested too deep or holds unstorable text."""
    if isinstance(value, str):
        check_text(value, name)
    elif isinstance(value, dict | list):
        if depth >= MAX_DEPTH:
            raise too_deep()
        for member in (*value, *value.values()) if isinstance(value, dict) else value:
            check_value(member, name, depth + 1)


def encode_checked(value: Any, name: str) -> bytes:
    """`check_value` and `encode`. The encoded bytes show faster than a walk that most values are sound."""
    with suppress(UnicodeEncodeError, RecursionError):
        encoded = encode(value)
        if b"\\u0000" not in encoded and encoded.count(b"{") + encoded.count(b"[") <= MAX_DEPTH:
            return encoded
    check_value(value, name)
    return encode(value)


def has_values(found: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """An absent field counts as null."""
    return all(found.get(name) == value for name, value in wanted.items())


def leaves(value: dict[str, Any] | list[Any]) -> Iterator[str]:
    """The strings and numbers inside a value, as text."""
    for member in value.values() if isinstance(value, dict) else value:
        if type(member) is str:
            yield member
        elif isinstance(member, dict | list):
            yield from leaves(member)
        elif isinstance(member, Decimal):
            yield f"{member:f}"
        elif member is not None:
            yield str(member)
