"""Which facts a limit watches: `Level=Member` filters, joined by pipes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from limits.members import fold
from tracker.common.errors import Invalid

MAX_LENGTH = 4000

_QUOTED = r'"(?:[^"]|"")*+"'
_MEMBER = rf'\s*+(?:{_QUOTED}\s*+|[^",|\s][^,|]*?)'
_FILTER = re.compile(
    rf"(?P<level>[^=|]*+)=\s*+(?:sum\s*+\((?P<summed>(?:{_QUOTED}|[^\"|])*)\)\s*+|(?P<one>{_QUOTED}\s*+|[^|]*+))(?:\||\Z)",
    re.IGNORECASE,
)
_SUMMED = re.compile(rf"({_MEMBER})(?:,|\Z)")


class Mode(Enum):
    EACH = "each"
    """Each listed member is checked by itself. Often there is just one."""
    EVERY = "every"
    """Each member that the facts hold is checked by itself."""
    SUM = "sum"
    """The listed members' facts are checked together."""


@dataclass(frozen=True, slots=True)
class Filter:
    """All that a scope says of one level. Names are spelled as the scope has them, and match once folded."""

    level: str
    mode: Mode
    members: tuple[str, ...] = ()

    @property
    def splits(self) -> bool:
        """Whether it makes several checks, which their member then tells apart."""
        return self.mode is Mode.EVERY or (self.mode is Mode.EACH and len(self.members) > 1)


@lru_cache(maxsize=20_000)
def parse(scope: str) -> tuple[Filter, ...]:
    """One filter for each level, in the order of first mention. With none, the whole cube is checked as one."""
    if len(scope) > MAX_LENGTH:
        raise _invalid(f"It is longer than {MAX_LENGTH:,} characters.")
    filters: dict[str, Filter] = {}
    scope, position = scope.strip(), 0
    while position < len(scope):
        match = _FILTER.match(scope, position)
        if match is None or not match["level"].strip():
            raise _invalid(f"{scope[position:].partition('|')[0].strip()[:60]!r} is not like Level=Member.")
        found, position = _filter(match), match.end()
        key = fold(found.level)
        filters[key] = _joined(filters[key], found) if key in filters else found
    return tuple(filters.values())


def write(filters: Iterable[Filter]) -> str:
    """A scope that `parse` reads as these."""
    parts = []
    for each in filters:
        quoted = ['"{}"'.format(member.replace('"', '""')) for member in each.members]
        members = [f"sum({', '.join(quoted)})"] if each.mode is Mode.SUM else quoted or ["*"]
        parts += [f"{each.level}={member}" for member in members]
    return "|".join(parts)


def _filter(match: re.Match[str]) -> Filter:
    level = match["level"].strip()
    if match["summed"] is not None:
        return Filter(level, Mode.SUM, _distinct(*(_member(level, each) for each in _split(level, match["summed"]))))
    written = match["one"].strip()
    if written == "*":
        return Filter(level, Mode.EVERY)
    if written.casefold().startswith("sum("):
        raise _invalid(f"The sum of {level} lacks a closing bracket or quote.")
    return Filter(level, Mode.EACH, (_member(level, written),))


def _split(level: str, summed: str) -> list[str]:
    members = _SUMMED.findall(summed)
    if not members or ",".join(members) != summed:
        raise _invalid(f"List the members to add up with commas between them, like {level}=sum(A, B).")
    if "*" in map(str.strip, members):
        raise _invalid(f"To add up every member of {level}, leave that level out.")
    return members


def _member(level: str, written: str) -> str:
    member = written.strip()
    if re.fullmatch(_QUOTED, member):
        member = member[1:-1].replace('""', '"').strip()
    if not member:
        raise _invalid(f"{level} names no member. For facts that have none, write {level}=(blank).")
    return member


def _joined(first: Filter, second: Filter) -> Filter:
    modes = {first.mode, second.mode}
    if Mode.SUM in modes:
        raise _invalid(f"{first.level} is summed, so it can be named only once.")
    if Mode.EVERY in modes:
        return Filter(first.level, Mode.EVERY)
    return Filter(first.level, Mode.EACH, _distinct(*first.members, *second.members))


def _distinct(*members: str) -> tuple[str, ...]:
    spelled: dict[str, str] = {}
    for member in members:
        spelled.setdefault(fold(member), member)
    return tuple(spelled.values())


def _invalid(detail: str) -> Invalid:
    return Invalid(f"The scope cannot be read. {detail}", code="invalid_scope")
