"""Whether terms fit their cube, and the limits that already share their name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

from limits.drafting import BadTerm, Said
from limits.models import Cube, Limit, Measure
from limits.terms import Terms
from tracker.common.errors import Conflict


def check_fit(cube: Cube, terms: Terms) -> None:
    measure = cube.measure(terms.measure)
    if measure is None:
        known = ", ".join(each.name for each in cube.measures.all())
        raise BadTerm("measure", f"{cube} has no measure {terms.measure!r}. It has: {known}.", code="unknown_measure")
    for each in terms.filters:
        if cube.level(each.level) is None:
            known = ", ".join(cube.level_names) or "none"
            raise BadTerm("scope", f"{cube} has no level {each.level[:100]!r}. It has: {known}.", code="unknown_level")
    if terms.currency and (measure.unit or measure.unit_level or measure.aggregate == Measure.Aggregate.COUNT):
        raise BadTerm("currency", f"{measure} is not money, so a limit on it has no currency.")


class Namesakes:
    """The live limits that have any of these names on any of these cubes, read in one query."""

    def __init__(self, cube_ids: Collection[int], names: Collection[str]) -> None:
        self._limits: dict[tuple[int, str], list[Limit]] = defaultdict(list)
        for limit in Limit.objects.filter(cube__in=cube_ids, name__in=names, retired=False).order_by("start_date"):
            self._limits[limit.cube_id, limit.name].append(limit)

    def of(self, cube_id: int, name: str) -> list[Limit]:
        return self._limits[cube_id, name]

    def refuse_overlap(self, cube_id: int, terms: Terms, own: Limit | None) -> None:
        refuse_overlap(terms, (each.terms for each in self.of(cube_id, terms.name) if each != own))


def refuse_overlap(terms: Terms, namesakes: Iterable[Terms]) -> None:
    for other in namesakes:
        if not terms.retired and other.polling == terms.polling and terms.overlaps(other.start_date, other.end_date):
            raise Conflict(
                f"The {terms.polling} limit {terms.name} would overlap the one of that name {other.period}. "
                "Change that one, or end it first.",
                code="limits_overlap",
            )


def meant_by(said: Said, namesakes: Iterable[Limit]) -> Limit | None:
    """The limit that a row of a file is about: the one that starts on its date, or else the one that it overlaps."""
    start, end = said.get("start_date") or date.min, said.get("end_date") or date.max
    alike = [each for each in namesakes if each.polling == said.get("polling", each.polling)]
    found = [each for each in alike if each.start_date == start] or [
        each for each in alike if each.start_date <= end and start <= (each.end_date or date.max)
    ]
    if len(found) > 1:
        listed = " and ".join(f"the {each.polling} one {each.terms.period}" for each in found[:2])
        raise Conflict(
            f"{said['name']} could be {listed}. Give the polling and start_date of one.", code="limits_overlap"
        )
    return found[0] if found else None
