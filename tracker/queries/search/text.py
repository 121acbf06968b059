"""Conditions on text: words through the index, and whole values without regard to case or accents."""

from fnmatch import fnmatchcase
from string import Formatter
from typing import Any

from django.db.models import BooleanField, F, Func, Lookup, Q, TextField, Value
from django.db.models.expressions import Combinable

from tracker.common import words
from tracker.models import ItemWords
from tracker.queries.search.syntax import Words

NOTHING = Q(pk__in=[])
EVERY_LINE = ("names", "summary", "payload", "comments", "added", "earlier")
# The rarest of so many words narrows a search enough.
_MOST_FROM_INDEX = 30


@ItemWords._meta.get_field("words").register_lookup
class _Matches(Lookup):
    """Against a tsquery literal. Django's own lookup would send it through PostgreSQL's word splitter."""

    lookup_name = "matches"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, params = self.process_lhs(compiler, connection)
        return f"{column} @@ %s::tsquery", (*params, self.rhs)


class Sql(Func):
    """SQL in which `{0}`, `{1}` and so on stand for expressions, each as often as it is needed."""

    def __init__(self, text: str, *expressions: Combinable, output_field: Any = None) -> None:
        super().__init__(*expressions, output_field=output_field or BooleanField())
        self.text = text

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        compiled = [compiler.compile(each) for each in self.get_source_expressions()]
        text, params = "", []
        for literal, index, _, _ in Formatter().parse(self.text):
            text += literal
            if index:
                text += compiled[int(index)][0]
                params += compiled[int(index)][1]
        return f"({text})", params


def folded(value: Combinable) -> Func:
    return Func(value, function="tracker_fold", output_field=TextField())


def _query(found: list[str], unfinished: bool) -> str:
    asked = [*found[:-1], found[-1] + ":*"] if unfinished else found
    return " & ".join(list(dict.fromkeys(asked))[:_MOST_FROM_INDEX])


def phrase(found: list[str], *, unfinished: bool, lines: tuple[str, ...] = EVERY_LINE) -> Q:
    """These words, one after the other. The index finds the items that have them all, and the lines say where."""
    indexed = Q(searchable__words__matches=_query(found, unfinished))
    if len(found) == 1 and lines == EVERY_LINE:
        return indexed
    wanted = Value(" " + " ".join(found) + ("" if unfinished else " "))
    joined = " || ".join(f"{{{index + 1}}}" for index in range(len(lines)))
    return indexed & Q(Sql(f"strpos({joined}, {{0}}) > 0", wanted, *(F(f"searchable__{line}") for line in lines)))


def has_wildcard(value: Words) -> bool:
    return "*" in value.text and not value.is_quoted


def may_hold(value: Words) -> Q:
    """True of every item that has this value somewhere, and quick to find."""
    start = value.text.partition("*")[0] if has_wildcard(value) else value.text
    found = words.split(start)
    # What a wildcard stands for may begin with a mark, and so change the letter before it.
    if has_wildcard(value) and not (start.isascii() and found and len(found[-1]) >= 3):
        found, unfinished = found[:-1], False
    else:
        unfinished = has_wildcard(value)
    return Q(searchable__words__matches=f"{_query(found, unfinished)} | {words.CUT}") if found else Q()


def pattern(value: Words) -> Func:
    """For LIKE. It is folded before it is escaped, since folding makes a plain % of a wide one."""
    escaped = r"regexp_replace({0}, '([\\%%_])', '\\\1', 'g')"
    text = f"replace({escaped}, '*', '%%')" if has_wildcard(value) else escaped
    return Sql(text, folded(Value(value.text)), output_field=TextField())


def equals(column: str, value: Words) -> Q:
    return may_hold(value) & Q(Sql("{0} LIKE {1}", folded(F(column)), pattern(value)))


def names_match(value: Words, *names: str) -> bool:
    """The same comparison, for names that the catalog holds."""
    wanted = words.fold(value.text)
    if not has_wildcard(value):
        return wanted in map(words.fold, names)
    wanted = wanted.replace("[", "[[]").replace("?", "[?]")
    return any(fnmatchcase(words.fold(name), wanted) for name in names)
