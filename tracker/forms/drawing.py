"""A form as a page draws it, and as a browser posts it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from django.utils import timezone

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.forms.schemas import Schema, expanded

_LONGEST_LINE = 200
_INPUTS = {"date": "date", "date-time": "datetime-local", "email": "email"}


class Choice(NamedTuple):
    value: str
    label: str
    selected: bool


class Field(NamedTuple):
    name: str
    label: str
    help: str
    kind: str
    """`select`, `multiselect`, `textarea`, `json` (a textarea too), or an input's type: `checkbox`, `text`,
    `number`, `date`, `datetime-local` or `email`."""
    required: bool
    """Never set on a checkbox, since leaving it clear is an answer."""
    default: str
    """What it holds at first. A checkbox starts ticked if this is not empty."""
    choices: list[Choice]
    attributes: dict[str, str]
    """For the element: `min`, `max`, `step`, `minlength` and `maxlength`, where they apply."""


def fields(schema: Schema) -> list[Field]:
    required = schema.get("required", ())
    return [_field(name, part, name in required) for name, part in _parts(schema).items()]


def from_strings(schema: Schema, posted: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """JSON values for what a browser posted, by field name. What was left blank is left out."""
    form: dict[str, Any] = {}
    for name, part in _parts(schema).items():
        kind, texts = _kind(part), [text for text in posted.get(name, ()) if text.strip()]
        if kind == "checkbox":
            form[name] = bool(texts) and texts[-1] != "false"
        elif kind == "multiselect" and (texts or name in schema.get("required", ())):
            form[name] = [_chosen(part["items"], text) for text in texts]
        elif texts:
            form[name] = _value(name, part, kind, texts[-1])
    return form


def _parts(schema: Schema) -> dict[str, Schema]:
    properties = expanded(schema)["properties"]
    return {name: {} if part is True else part for name, part in properties.items() if part is not False}


def _kind(part: Schema) -> str:
    if _options(part):
        return "select"
    declared = part.get("type")
    # What may also be null is drawn as its other type, since leaving it blank leaves it out.
    types = [each for each in declared if each != "null"] if isinstance(declared, list) else [declared]
    match types[0] if len(types) == 1 else None:
        case "boolean":
            return "checkbox"
        case "number" | "integer":
            return "number"
        case "string" if part.get("format") in _INPUTS:
            return _INPUTS[part["format"]]
        case "string":
            return "textarea" if part.get("maxLength", 0) > _LONGEST_LINE else "text"
        case "array" if _options(part.get("items")):
            return "multiselect"
    return "json"


def _options(part: Any) -> list[tuple[Any, str]]:
    """The values to choose from, with their labels."""
    if not isinstance(part, dict):
        return []
    titled = part.get("oneOf", ())
    if titled and all(isinstance(each, dict) and "const" in each for each in titled):
        return [(each["const"], each.get("title") or _text(each["const"])) for each in titled]
    return [(value, _text(value)) for value in part.get("enum", ())]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else exactjson.dumps(value)


def _field(name: str, part: Schema, required: bool) -> Field:
    kind, default = _kind(part), part.get("default")
    chosen = default if kind == "multiselect" and isinstance(default, list) else [default]
    options = _options(part["items"] if kind == "multiselect" else part)
    limits = {"min": "minimum", "max": "maximum", "minlength": "minLength", "maxlength": "maxLength"}
    attributes = {attribute: _text(part[word]) for attribute, word in limits.items() if word in part}
    if kind == "number":
        # A browser counts steps from the minimum, and the schema from zero, so only the server checks them.
        attributes["step"] = "any"
    shown = exactjson.dumps(default) if kind == "json" else _text(default)
    if kind == "datetime-local":
        with suppress(ValueError, OverflowError):
            shown = f"{timezone.localtime(datetime.fromisoformat(shown)):%Y-%m-%dT%H:%M}"
    return Field(
        name=name,
        label=part.get("title") or name.replace("_", " ").capitalize(),
        help=part.get("description", ""),
        kind=kind,
        required=required and kind != "checkbox",
        default="" if default is None or default is False else shown,
        choices=[Choice(_text(value), label, value in chosen) for value, label in options],
        attributes=attributes,
    )


def _chosen(part: Schema, text: str) -> Any:
    return next((value for value, _ in _options(part) if _text(value) == text), text)


def _value(name: str, part: Schema, kind: str, text: str) -> Any:
    try:
        match kind:
            case "select":
                return _chosen(part, text)
            case "number":
                # A browser allows .5 and 007, which JSON does not.
                return exactjson.loads(str(Decimal(text)))
            case "json":
                return exactjson.loads(text)
            case "datetime-local":
                moment = datetime.fromisoformat(text)
                return (moment if moment.tzinfo else timezone.make_aware(moment)).isoformat()
    except (Invalid, InvalidOperation, ValueError):
        wanted = {"number": "a number", "json": "JSON"}.get(kind, "a date and time")
        raise Invalid(f"The form is not valid. {name}: {text[:40]!r} is not {wanted}.", code="invalid_form") from None
    return text.replace("\r\n", "\n")
