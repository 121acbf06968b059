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


def _glance(path: tuple[str, ...]) -> tuple[Func | Value, Func]:
    """Whether the field's name stands at most once in the payload's text, and what follows it there.

    That is the field's value if it has one, so it settles most items at a small part of the cost of parsing them.
    """
    name = Value(exactjson.dumps(path[-1]))
    text = f"{{1}} = '' AND octet_length({{0}}) < {_MOST_DIGITS} AND split_part({{0}}, {{2}}, 3) = ''"
    return (
        Sql(text, F("payload"), F("edits"), name) if _PLAIN_NAME.fullmatch(path[-1]) else Value(False),
        Sql("split_part({0}, {1}, 2)", F("payload"), name, output_field=TextField()),
    )


def _any(path: tuple[str, ...], test: str, value: Func | Value, hope: Func | None = None) -> Q:
    """Whether any value `v` at this path passes. A list on the way stands for each of its members.

    Where `hope` is false, none does.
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
    value, digits = Value(str(number)), """btrim(split_part({1}, ',', 1), ':"}}')"""
    is_plain = f"{{0}} AND {digits} ~ '^-?[0-9]+([.][0-9]+)?$'"
    hope = f"CASE WHEN {is_plain} THEN {digits}::numeric {operator} {{2}}::numeric ELSE true END"
    return _any(path, f"{_NUMBER} {operator} {{2}}::numeric", value, Sql(hope, *_glance(path), value))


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
    """The field as a number, and else the start of it as text."""
    is_number = f'''(@.type() == "number" || @.type() == "string" && @ like_regex "{_WRITTEN_NUMBER}")'''

    def key(start_of_other: str, test: str, layout: str) -> str:
        # Without a subquery, PostgreSQL can share the sort between its workers.
        value = layout % f"(jsonb_path_query_first({{2}}, 'strict $ ? ({test})') #>> '{{{{}}}}')"
        return f"CASE WHEN {{0}} AND left({{1}}, 3) ~ '^({start_of_other}|$)' THEN NULL ELSE {value} END"

    parts = *_glance(path), _at(path)
    return (
        Sql(key(':"[A-Za-z]', is_number, "%s::numeric"), *parts, output_field=DecimalField()),
        Sql(key(":[-0-9]", f"!{is_number}", "tracker_fold(left(%s, 100))"), *parts, output_field=TextField()),
    )
