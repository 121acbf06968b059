"""Compiles $filter and $orderby to SQL, in which every value is a parameter."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any, NamedTuple

from extracts.odata import syntax, terms
from extracts.odata.errors import TooComplex, Unsupported
from extracts.odata.schema import Feed
from extracts.odata.syntax import Node
from extracts.odata.terms import Edm, Term
from tracker.common import exactjson
from tracker.common.errors import Invalid

MAX_DEPTH = 100
MAX_TERMS = 2000
MAX_SORT_KEYS = 20
_MAX_SQL = 200_000

_LEFT_OUT = {
    "path": "Paths, lambdas, $it, $this and $root are",
    "cast": "cast and isof are",
    "enumeration": "has is",
    "named": "Functions with named parameters are",
    "array": "Arrays, other than after in, are",
    "object": "Objects are",
}


class SortKey(NamedTuple):
    term: Term
    descending: bool


class Compiler:
    """For one request. `values` gathers the parameters of all that it has compiled."""

    def __init__(self, feed: Feed, alias: Callable[[str], str]) -> None:
        self._feed, self._alias = feed, alias
        self._terms = 0
        self.values: dict[str, Any] = {}

    def condition(self, text: str) -> str:
        return terms.taken_as(Edm.BOOLEAN, self._term(syntax.parse("expression", text, "$filter"), 0), "$filter")

    def sort_keys(self, text: str) -> list[SortKey]:
        listed = [key.children for key in syntax.parse("orderby", text, "$orderby").children]
        if len(listed) > MAX_SORT_KEYS:
            raise TooComplex(f"$orderby takes at most {MAX_SORT_KEYS} keys.")
        return [SortKey(self._term(node, 0), _word(direction or "") == "desc") for node, direction in listed]

    def _term(self, node: Node, depth: int) -> Term:
        # Counted here and not in the text, since aliases may use each other.
        self._terms += 1
        if depth > MAX_DEPTH or self._terms > MAX_TERMS:
            raise TooComplex(f"Expressions take at most {MAX_TERMS:,} terms, nested at most {MAX_DEPTH} deep.")
        term = self._translate(node, depth + 1)
        # ge and le name a nullable operand twice, so nesting them doubles the SQL each time.
        if len(term.sql) > _MAX_SQL:
            raise TooComplex("This expression nests too many comparisons of values that may be null.")
        return term

    def _translate(self, node: Node, depth: int) -> Term:
        def each(*nodes: Node) -> list[Term]:
            return [self._term(inner, depth) for inner in nodes]

        match str(node.data), node.children:
            case "literal", [token]:
                return self._literal(token.type, str(token))
            case "json_text", [token]:
                text = exactjson.loads(str(token))
                exactjson.check_text(text, "A string")
                return self._value(text, Edm.TEXT)
            case "property", [name]:
                return self._feed.named(str(name)).term
            case "alias", [name]:
                return self._term(self._aliased(name), depth)
            case "group", [inner]:
                return self._term(inner, depth)
            case "any_of" | "all_of" as rule, operands:
                return terms.connect("or" if rule == "any_of" else "and", each(*operands))
            case "comparison" | "arithmetic" as rule, [left, operator, right]:
                combine = terms.compare if rule == "comparison" else terms.calculate
                return combine(self._term(left, depth), _word(operator), self._term(right, depth))
            case "negation", [inner]:
                term = self._term(inner, depth)
                return Term(f"(NOT {terms.taken_as(Edm.BOOLEAN, term, 'not')})", Edm.BOOLEAN, term.nullable)
            case "minus", [inner]:
                return terms.calculate(self._value(0, Edm.INTEGER), "sub", self._term(inner, depth))
            case "within", [sought, *members]:
                return terms.within(self._term(sought, depth), each(*members))
            case "within_one", [sought, members]:
                return terms.within(self._term(sought, depth), each(*self._members(members)))
            case "call", [name, *arguments]:
                return terms.call(_word(name), each(*arguments))
        raise Unsupported(f"{_LEFT_OUT[node.data]} not supported.")

    def _members(self, node: Node) -> list[Node]:
        if node.data == "alias":
            node = self._aliased(node.children[0])
        if node.data not in ("array", "group"):
            raise Unsupported("in takes a list in brackets, as in Unit in ('MT','BBL').")
        return list(node.children)

    def _aliased(self, name: str) -> Node:
        return syntax.parse("expression", self._alias(str(name)), name[:40])

    def _literal(self, kind: str, text: str) -> Term:
        try:
            match kind:
                case "NULL":
                    return terms.NULL
                case "BOOLEAN":
                    return Term(text.upper(), Edm.BOOLEAN)
                case "TEXT":
                    return self._value(syntax.unquoted(text), Edm.TEXT)
                case "NUMBER" if text != "NaN":
                    whole = text.lstrip("+-").isdigit()
                    return self._value(exactjson.exact_number(text), Edm.INTEGER if whole else Edm.DECIMAL)
                case "DATE":
                    return self._value(date.fromisoformat(text), Edm.DATE)
                case "MOMENT":
                    moment = datetime.fromisoformat(text.upper().replace(" ", "+"))
                    return self._value(moment.isoformat(), Edm.MOMENT)
        except ValueError:
            raise Invalid(f"{text[:40]} is not in the calendar of the years 1 to 9999.") from None
        raise Unsupported(f"No property can be compared with {text[:40]}.")

    def _value(self, value: Any, kind: Edm) -> Term:
        name = f"v{len(self.values)}"
        self.values[name] = value
        return Term(f"(%({name})s::{terms.SQL_TYPES[kind]})", kind)


def _word(token: str) -> str:
    return token.strip().lower()
