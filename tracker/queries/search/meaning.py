"""From a tree of terms to one condition on items."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import lru_cache

from django.db.models import Q

from tracker.access import Access
from tracker.common import clock, exactjson, words
from tracker.common.errors import Invalid, Refusal, TooLarge
from tracker.queries.search import milestones, payload, syntax, text, times
from tracker.queries.search.fields import FIELDS, MISTAKEN, PERSONAL, TIMES, Asker, Meaning, suggestion
from tracker.queries.search.syntax import All, Condition, Either, Node, Not, Words

LEAST_UNFINISHED = 3
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# How other search boxes are told to leave something out.
_EXCLUDING = re.compile(r"[-!][^\W\d_]")
_CURLY_QUOTES = str.maketrans("“”„", '"""')


@dataclass
class Search:
    """What a text asks for. These are shared between threads, so nothing changes one that has been read."""

    meaning: Meaning | None = None
    hints: list[str] = field(default_factory=list)
    named: set[tuple[str, str]] = field(default_factory=set)
    """The field and the value of each of its conditions, in lower case."""
    moving: list[tuple[str, str]] = field(default_factory=list)
    """Each field that it compares with a relative time, and that time."""

    @property
    def is_personal(self) -> bool:
        return not PERSONAL.isdisjoint(self.named)

    def mentions(self, *fields: str, flags: Collection[str] = ()) -> bool:
        return any(name in fields or (name == "is" and value in flags) for name, value in self.named)

    def condition(self, access: Access, zone: tzinfo) -> Q:
        if self.meaning is None:
            return text.NOTHING
        return self.meaning(Asker(access, clock.now(), zone))

    def crossed(self, since: datetime, until: datetime, zone: tzinfo) -> Q:
        """The items of which it may have become true or false merely because this time passed."""
        found = text.NOTHING
        for name, relative in self.moving:
            before, after = times.span(relative, since, zone), times.span(relative, until, zone)
            if before != after:
                passed = before.start, after.end
                found |= Q(**{f"{TIMES[name]}__range": passed}) if name in TIMES else milestones.between(*passed)
        return found


class _Reader:
    """Where the strict form refuses, the other notes a hint and searches for words."""

    def __init__(self, source: str, *, strict: bool) -> None:
        self.source, self.strict, self.search = source, strict, Search()

    def read(self) -> Search:
        try:
            tree = syntax.parse(self.source)
        except TooLarge as refusal:
            # To search for a part of it would find more than was asked for, and bulk work acts on what is found.
            self._object(refusal)
            return self.search
        except Invalid as refusal:
            self._object(refusal)
            tree = syntax.flat(self.source)
        self.search.meaning = self._node(tree, is_last=not self.strict)
        return self.search

    def _object(self, refusal: Refusal) -> None:
        if self.strict:
            raise Invalid(refusal.detail, code="invalid_condition")
        self._hint(refusal.detail)

    def _hint(self, hint: str) -> None:
        if hint not in self.search.hints:
            self.search.hints.append(hint)

    def _node(self, node: Node, *, is_last: bool) -> Meaning | None:
        """None for what holds nothing to search for, such as punctuation."""
        match node:
            case Words():
                return self._words(node, is_last=is_last)
            case Condition():
                return self._condition(node, is_last=is_last)
            case Not(term):
                if isinstance(term, Words) and not term.is_quoted and f" not {term.text}" in self.source:
                    self._hint(f'This leaves out items with {term.text[:40]}. In quotes, "not" is a word to find.')
                inner = self._node(term, is_last=False)
                return inner and (lambda asker: ~inner(asker))
        last = len(node.terms) - 1
        read = (self._node(term, is_last=is_last and index == last) for index, term in enumerate(node.terms))
        parts, connector = [part for part in read if part], Q.OR if isinstance(node, Either) else Q.AND
        return (lambda asker: Q(*(part(asker) for part in parts), _connector=connector)) if parts else None

    def _words(self, term: Words, *, is_last: bool) -> Meaning | None:
        if not term.is_quoted and re.fullmatch(r"#[0-9]{1,18}", number := words.fold(term.text)):
            return self._field("id", (), Condition("id", ":", Words(number), term.text))
        self._require_closed(term)
        if not term.is_quoted and _EXCLUDING.match(term.text):
            self._object(Invalid(f"To leave something out, write not {term.text[1:40]}."))
        if not (found := words.split(term.text)):
            if self.strict:
                self._object(Invalid(f"{term.text[:40] or 'A phrase'} has no letters or digits to search for."))
            return None
        # A number is taken as it stands: ORD-2291 is not the start of ORD-22910.
        being_typed = is_last and len(found[-1]) >= LEAST_UNFINISHED and not any(map(str.isdigit, found[-1]))
        unfinished = not term.is_quoted and (term.text.endswith("*") or being_typed)
        return lambda asker: text.phrase(found, unfinished=unfinished)

    def _require_closed(self, term: Words) -> None:
        if not term.is_quoted and term.text.startswith('"'):
            self._object(Invalid("A quote is not closed."))

    def _condition(self, term: Condition, *, is_last: bool) -> Meaning | None:
        first, *path = syntax.path(term.name)
        name = first.lower()
        if bool(path) if name == "payload" else name in FIELDS and not path:
            try:
                return self._field(name, tuple(path), term)
            except Invalid as refusal:
                self._object(refusal)
        else:
            ending = suggestion(MISTAKEN.get(name, name), [*FIELDS, "payload"])
            if name == "payload":
                ending = "; name one of its fields, as in payload.venue."
            elif ending == "." and (self.strict or term.operator != ":"):
                ending = f"; did you mean payload.{term.name[:40]}?"
            # Most text with a colon in it, such as an address, was never meant as a condition.
            if ending != ".":
                self._object(Invalid(f"There is no field {term.name[:40]}{ending}"))
        return self._node(All(tuple(map(Words, term.source.split()))), is_last=is_last)

    def _field(self, name: str, path: tuple[str, ...], term: Condition) -> Meaning:
        if (value := term.value) is None:
            several = f" For several, write ({term.name[:40]}:A or {term.name[:40]}:B)."
            raise Invalid(f"{term.name[:40]} needs a value.{several * (f'{term.source}(' in self.source)}")
        if len(path) > exactjson.MAX_DEPTH:
            raise exactjson.too_deep()
        self._require_closed(value)
        operator = ":" if term.operator == "!=" else term.operator
        if path:
            payload.check(operator, value)
        meaning: Meaning = (
            (lambda asker: payload.condition(path, operator, value)) if path else FIELDS[name](name, operator, value)
        )
        self.search.named.add((name, value.text.lower()))
        if name in TIMES or name in milestones.HAPPENINGS:
            edges = [value.text] if name in TIMES else milestones.edges(value.text)
            self.search.moving += [(name, edge) for edge in edges if times.is_relative(edge)]
        return (lambda asker: ~meaning(asker)) if term.operator == "!=" else meaning


@lru_cache(maxsize=512)
def read(source: str, *, strict: bool = False) -> Search:
    """Only the strict form ever refuses. It also takes every word as finished."""
    if strict:
        exactjson.check_text(source, "The condition")
    if '"' not in source:
        source = source.translate(_CURLY_QUOTES)
    return _Reader(_UNSTORABLE.sub(" ", source), strict=strict).read()
