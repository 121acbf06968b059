"""Typed pieces of SQL, and what OData's operators and functions make of them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from extracts.odata.errors import Unsupported, WrongType


class Edm(StrEnum):
    TEXT = "Edm.String"
    DECIMAL = "Edm.Decimal"
    INTEGER = "Edm.Int64"
    BOOLEAN = "Edm.Boolean"
    DATE = "Edm.Date"
    MOMENT = "Edm.DateTimeOffset"
    NULL = "null"


class Term(NamedTuple):
    """`sql` holds none of the caller's text, and needs no brackets round it."""

    sql: str
    kind: Edm
    nullable: bool = False


SQL_TYPES = {
    Edm.TEXT: "text",
    Edm.DECIMAL: "numeric",
    Edm.INTEGER: "numeric",
    Edm.BOOLEAN: "boolean",
    Edm.DATE: "date",
    Edm.MOMENT: "timestamptz",
    Edm.NULL: "text",
}
NULL = Term("NULL", Edm.NULL, nullable=True)

_WIDER = {Edm.INTEGER: Edm.DECIMAL, Edm.DATE: Edm.MOMENT}
_COMPARISONS = {"eq": "=", "ne": "<>", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_ARITHMETIC = {"add": "({} + {})", "sub": "({} - {})", "mul": "({} * {})", "mod": "mod({}, {})"}
_TEXT, _TEXTS, _NUMBER, _MOMENT = (Edm.TEXT,), (Edm.TEXT, Edm.TEXT), (Edm.DECIMAL,), (Edm.MOMENT,)

# Each function's forms: what it takes, what it gives, and its SQL. The connection's time zone is UTC.
FUNCTIONS: dict[str, list[tuple[tuple[Edm, ...], Edm, str]]] = {
    "contains": [(_TEXTS, Edm.BOOLEAN, "(strpos({}, {}) > 0)")],
    "startswith": [(_TEXTS, Edm.BOOLEAN, "starts_with({}, {})")],
    "endswith": [(_TEXTS, Edm.BOOLEAN, "starts_with(reverse({}), reverse({}))")],
    "concat": [(_TEXTS, Edm.TEXT, "({} || {})")],
    "indexof": [(_TEXTS, Edm.INTEGER, "(strpos({}, {}) - 1)::numeric")],
    "length": [(_TEXT, Edm.INTEGER, "length({})::numeric")],
    "substring": [
        ((Edm.TEXT, Edm.INTEGER), Edm.TEXT, "substr({}, {}::int + 1)"),
        ((Edm.TEXT, Edm.INTEGER, Edm.INTEGER), Edm.TEXT, "substr({}, {}::int + 1, {}::int)"),
    ],
    # Lots and contracts have the C collation, which knows the case of no letter beyond ASCII.
    "tolower": [(_TEXT, Edm.TEXT, 'lower({} COLLATE "default")')],
    "toupper": [(_TEXT, Edm.TEXT, 'upper({} COLLATE "default")')],
    "trim": [(_TEXT, Edm.TEXT, r"btrim({}, E' \t\r\n')")],
    **{
        part: [(_MOMENT, Edm.INTEGER, f"floor(extract({part} FROM {{}}::timestamptz))")]
        for part in ("year", "month", "day", "hour", "minute", "second")
    },
    "date": [(_MOMENT, Edm.DATE, "{}::date")],
    "now": [((), Edm.MOMENT, "%(now)s::timestamptz")],
    **{name: [(_NUMBER, Edm.DECIMAL, f"{name}({{}})")] for name in ("round", "floor", "ceiling")},
}


def taken_as(kind: Edm, term: Term, taker: str) -> str:
    if term.kind is Edm.NULL:
        return f"NULL::{SQL_TYPES[kind]}"
    if kind not in (term.kind, _WIDER.get(term.kind)):
        raise WrongType(f"{taker} needs {kind} here, not {term.kind}.")
    return term.sql


def in_order(sql: str, kind: Edm) -> str:
    """Text is ordered by code point, whatever the database's collation."""
    return f'{sql} COLLATE "C"' if kind is Edm.TEXT else sql


def _alike(terms: Sequence[Term], taker: str) -> tuple[Edm, list[str]]:
    kind = next((term.kind for term in terms if term.kind is not Edm.NULL), Edm.TEXT)
    kind = _WIDER.get(kind, kind)
    return kind, [taken_as(kind, term, taker) for term in terms]


def compare(left: Term, operator: str, right: Term) -> Term:
    """Never null, unlike SQL's: null equals null, and is neither above nor below anything."""
    kind, (a, b) = _alike((left, right), operator)
    sign = _COMPARISONS[operator]
    sql = f"({in_order(a, kind)} {sign} {in_order(b, kind)})"
    if left.nullable or right.nullable:
        if operator in ("eq", "ne"):
            sql = f"({a} IS {'NOT ' if operator == 'eq' else ''}DISTINCT FROM {b})"
        elif operator in ("ge", "le") and left.nullable and right.nullable:
            sql = f"coalesce({sql}, {a} IS NULL AND {b} IS NULL)"
        else:
            sql = f"({sql} IS TRUE)"
    return Term(sql, Edm.BOOLEAN)


def within(sought: Term, members: Sequence[Term]) -> Term:
    kind, (value, *listed) = _alike((sought, *members), "in")
    # Unlike IN, this finds a null.
    return Term(f"(array_position(ARRAY[{', '.join(listed)}]::{SQL_TYPES[kind]}[], {value}) IS NOT NULL)", Edm.BOOLEAN)


def calculate(left: Term, operator: str, right: Term) -> Term:
    whole = left.kind is right.kind is Edm.INTEGER and operator != "divby"
    template = _ARITHMETIC.get(operator, "div({}, {})" if whole else "({} / {})")
    sql = template.format(*(taken_as(Edm.DECIMAL, term, operator) for term in (left, right)))
    return Term(sql, Edm.INTEGER if whole else Edm.DECIMAL, left.nullable or right.nullable)


def connect(word: str, terms: Sequence[Term]) -> Term:
    sql = f" {word} ".join(taken_as(Edm.BOOLEAN, term, word) for term in terms)
    return Term(f"({sql})", Edm.BOOLEAN, any(term.nullable for term in terms))


def call(name: str, arguments: Sequence[Term]) -> Term:
    if name not in FUNCTIONS:
        raise Unsupported(f"The function {name[:40]} is not supported. There are: {', '.join(FUNCTIONS)}.")
    for takes, gives, template in FUNCTIONS[name]:
        if len(takes) == len(arguments):
            sql = template.format(*(taken_as(kind, term, name) for kind, term in zip(takes, arguments, strict=True)))
            return Term(sql, gives, any(term.nullable for term in arguments))
    forms = " or ".join(f"({', '.join(takes)})" for takes, _, _ in FUNCTIONS[name])
    raise WrongType(f"{name} takes {forms}.")
