"""Which schemas can be forms: those that need nothing fetched, and whose cost is bounded."""

import re
from itertools import count
from typing import Any

from django.db import DataError, transaction
from jsonschema import Draft202012Validator, FormatChecker, SchemaError

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.forms.dialect import FORMATS, matches, sentence

Schema = dict[str, Any]

MAX_SCHEMA_BYTES = 64 * 1024
MAX_SCHEMA_VALUES = 2000
MAX_PARTS = 200

_HOLD_ONE = {"items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"}
_HOLD_LIST = {"allOf", "anyOf", "oneOf", "prefixItems"}
_HOLD_NAMED = {"properties", "dependentSchemas"}
_PLAIN = {
    *("type", "enum", "const", "required", "dependentRequired", "format", "pattern"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains", "minProperties", "maxProperties"),
    *("title", "description", "default", "examples"),
}
_DROPPED = {"$schema", "$id", "$comment", "$defs", "definitions", "$ref"}
_LOCAL_REFERENCE = re.compile(r"#/(\$defs|definitions)/([^/]+)")
# Back-references and look-arounds are costly, and PostgreSQL does not read \b as a word's edge.
_ESCAPE_OR_UNSUPPORTED = re.compile(r"(\\[1-9bB]|\(\?(?!:))|\\.")


def schema_in(text: str) -> Schema | None:
    """The schema in a transition's `form`, if it has one."""
    return exactjson.loads(text) if text else None


def check_schema(schema: Any) -> None:
    if not isinstance(schema, dict) or schema.get("type", "object") != "object" or not schema.get("properties"):
        raise Invalid("A form is a JSON Schema of type object, with one or more properties.")
    exactjson.check_value(schema, "The form")
    if len(exactjson.encode(schema)) > MAX_SCHEMA_BYTES or values_in(schema) > MAX_SCHEMA_VALUES:
        raise Invalid(f"A form's schema takes at most {MAX_SCHEMA_BYTES:,} bytes and {MAX_SCHEMA_VALUES:,} values.")
    try:
        Draft202012Validator.check_schema(schema, format_checker=FormatChecker(()))
    except SchemaError as error:
        raise Invalid(f"This is not a JSON Schema. {sentence(error)}") from None
    for name in schema.get("required", ()):
        if name not in schema["properties"]:
            raise Invalid(f"The form requires {name!r}, which is not one of its properties.")
    expansion = _Expansion(schema)
    expansion.of(schema)
    for pattern in expansion.patterns:
        _check_pattern(pattern)


def values_in(value: Any) -> int:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + values_in(member) for member in members)


def expanded(schema: Schema) -> Schema:
    """With each `$ref` written out, so that the validator has nothing to look up."""
    whole: Schema = _Expansion(schema).of(schema)
    return whole


class _Expansion:
    def __init__(self, root: Schema) -> None:
        self.patterns: set[str] = set()
        self._root, self._parts = root, count(1)

    def of(self, part: Any) -> Any:
        if next(self._parts) > MAX_PARTS:
            raise Invalid(f"A form has at most {MAX_PARTS} parts with each $ref written out, so none can be recursive.")
        if isinstance(part, bool):
            return part
        own = {word: self._value(word, value) for word, value in part.items() if word not in _DROPPED}
        if "$ref" not in part:
            return own
        target = self.of(self._target(part["$ref"]))
        if isinstance(target, dict) and own.keys() <= {"title", "description", "default"}:
            return target | own
        return own | {"allOf": [*own.get("allOf", ()), target]}

    def _value(self, word: str, value: Any) -> Any:
        if word in _HOLD_ONE:
            return self.of(value)
        if word in _HOLD_LIST:
            return [self.of(each) for each in value]
        if word in _HOLD_NAMED:
            return {name: self.of(each) for name, each in value.items()}
        if word not in _PLAIN and not word.startswith("x-"):
            raise Invalid(f"A form cannot use the keyword {word!r}.")
        if word == "format" and value not in FORMATS.checkers:
            raise Invalid(f"A form's formats are {', '.join(sorted(FORMATS.checkers))}; not {value!r}.")
        if word == "pattern":
            self.patterns.add(value)
        return value

    def _target(self, reference: str) -> Any:
        local = _LOCAL_REFERENCE.fullmatch(reference)
        if not local or local[2] not in self._root.get(local[1], ()):
            raise Invalid(f"A form's $ref names one of its own definitions, like #/$defs/amount; not {reference!r}.")
        return self._root[local[1]][local[2]]


def _check_pattern(pattern: str) -> None:
    if any(_ESCAPE_OR_UNSUPPORTED.findall(pattern)):
        raise Invalid(f"The pattern {pattern} cannot have back-references, look-arounds, flags or word edges.")
    try:
        with transaction.atomic():
            matches("", pattern)
    except DataError as error:
        raise Invalid(f"The pattern {pattern} cannot be used ({error}).") from None
