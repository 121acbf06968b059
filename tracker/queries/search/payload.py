"""Fields of the payload, as people's edits have left it."""

import re
from decimal import Decimal

from django.db.models import DecimalField, F, Func, JSONField, Q, TextField, Value

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.queries.search.syntax import Words
from tracker.queries.search.text import Sql, may_hold, pattern

_TYPED_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?|\.[0-9]{1,100})(?:[eE][-+]?[0-9]{1,3})?")
_NEARLY_A_NUMBER = re.compile(r"[-+]?[$£€]?[0-9][0-9,._]*(?:k|m|bn|%)?", re.IGNORECASE)
# Files and Alertmanager send numbers as text. One with leading zeros is a code, and stays text.
_WRITTEN_NUMBER = "^-?(0|[1-9][0-9]{{0,39}})([.][0-9]{{1,40}})?$"
_NUMBER = (
    "CASE WHEN jsonb_typeof(v) = 'number' OR v #>> '{{}}' ~ '" + _WRITTEN_NUMBER + "' THEN (v #>> '{{}}')::numeric END"
)
_PLAIN_NAME = re.compile(r"[^\W\d][\w -]*")
# What PostgreSQL's numeric takes after the point.
_MOST_DIGITS = 16_383
_TEXT = "CASE WHEN jsonb_typeof(v) IN ('string', 'number', 'boolean') THEN v #>> '{{}}' END"


def _document() -> Func:
    text = "CASE WHEN {1} = '' THEN {0}::jsonb ELSE {0}::jsonb || {1}::jsonb END"
    return Sql(text, F("payload"), F("edits"), output_field=JSONField())


def _at(path: tuple[str, ...]) -> Func:
    steps = ", ".join(f"{{{index + 1}}}" for index in range(len(path)))
    return Sql(f"jsonb_extract_path({{0}}, {steps})", _document(), *map(Value, path), output_field=JSONField())


def _any(path: tuple[str, ...], test: str, value: Func | Value, hope: Func | None = None) -> Q:
    """Whether any value `v` at this path passes. A list on the way stands for each of its members.

    Where `hope` is false of an item without edits, none does.
    """
    # A number is a place in a list or the name of a field, and only jsonb_extract_path takes it as either.
    fixed = max((index + 1 for index, part in enumerate(path) if part.isdigit()), default=0)
    rest = "$" + "".join(f".{exactjson.dumps(part)}" for part in path[fixed:]) + "[*]"
    # Looking for the field's name costs a small part of parsing the payload.
    text = (
        "CASE WHEN {4} <> '' OR strpos({3}, {5}) > 0 AND {6} "
        f"THEN EXISTS (SELECT FROM jsonb_path_query({{0}}, {{1}}::jsonpath) v WHERE {test}) ELSE false END"
    )
    start = _at(path[:fixed]) if fixed else _document()
    name = Value(exactjson.dumps(path[0]))
    return Q(Sql(text, start, Value(rest), value, F("payload"), F("edits"), name, hope or Value(True)))


def _compared(path: tuple[str, ...], operator: str, number: Decimal) -> Q:
    """Where the field's name stands only once, with plain digits after it, most items fail without being parsed."""
    value, hope = Value(str(number)), None
    if _PLAIN_NAME.fullmatch(path[-1]):
        after = """btrim(split_part(split_part({0}, {1}, 2), ',', 1), ':"}}')"""
        text = (
            f"CASE WHEN octet_length({{0}}) < {_MOST_DIGITS} AND split_part({{0}}, {{1}}, 3) = '' "
            f"AND {after} ~ '^-?[0-9]+([.][0-9]+)?$' THEN {after}::numeric {operator} {{2}}::numeric ELSE true END"
        )
        hope = Sql(text, F("payload"), Value(exactjson.dumps(path[-1])), value)
    return _any(path, f"{_NUMBER} {operator} {{2}}::numeric", value, hope)


def check(operator: str, value: Words) -> None:
    """`>10,000` would be compared as text, which no number passes. Codes such as 007 and 1.2.3 are text."""
    is_ordered = operator != ":" and not value.is_quoted
    if is_ordered and _NEARLY_A_NUMBER.fullmatch(value.text) and value.text.strip("-+.0123456789"):
        raise Invalid(f"Write {value.text[:40]} as a plain number, such as 10000.5, or in quotes to compare text.")


def condition(path: tuple[str, ...], operator: str, value: Words) -> Q:
    if value == Words("*") and operator == ":":
        return _any(path, "v <> 'null'", Value(""))
    if not value.is_quoted and _TYPED_NUMBER.fullmatch(value.text):
        number = Decimal(value.text)
        if operator != ":":
            return _compared(path, operator, number)
        whole_part = Words(f"{number:f}".partition(".")[0])
        return may_hold(whole_part) & _compared(path, "=", number)
    if operator == ":":
        return may_hold(value) & _any(path, f"tracker_fold({_TEXT}) LIKE {{2}}", pattern(value))
    test = f"jsonb_typeof(v) = 'string' AND tracker_fold({_TEXT}) COLLATE \"C\" {operator} tracker_fold({{2}})"
    return _any(path, test, Value(value.text))


def sort_keys(path: tuple[str, ...]) -> tuple[Func, Func]:
    """The field as a number, and the start of it as text."""
    # Without a subquery, PostgreSQL can share the sort between its workers.
    if_number = f'''strict $ ? (@.type() == "number" || @ like_regex "{_WRITTEN_NUMBER}")'''
    number = "(jsonb_path_query_first({0}, '" + if_number + "') #>> '{{}}')::numeric"
    return (
        Sql(number, _at(path), output_field=DecimalField()),
        Sql("tracker_fold(left({0} #>> '{{}}', 100))", _at(path), output_field=TextField()),
    )
