"""Who holds what is open, and who closed what."""

from collections import Counter

from tracker.models.reports import EPOCH, Counted
from tracker.queries.reports.flow import OPEN_NOW
from tracker.queries.reports.periods import Span
from tracker.queries.reports.scope import Scope
from tracker.queries.reports.shapes import Column, Row, Table
from tracker.queries.reports.tallies import END_OF_TIME, TIMELESS
from tracker.queries.search.milestones import SYSTEM


def workload(scope: Scope) -> Table:
    """A user and a group of one name are one row, as they are one filter."""
    catalog, held = scope.access.catalog, Counter[str]()
    names = {pk: person.name for pk, person in catalog.people.items()} | {-pk: n for pk, n in catalog.groups.items()}
    for each in scope.tallies.sums(Counted.HELD, [TIMELESS]):
        if each.detail in names:
            held[names[each.detail]] += each.items
    rows = [Row(name, [scope.count(number, state="open", assignee=name)]) for name, number in (+held).most_common()]
    (still_open,) = scope.tallies.items(Counted.STILL_OPEN, [Span(EPOCH, END_OF_TIME)])
    if (unassigned := still_open - held.total()) > 0:
        rows.insert(0, Row("Unassigned", [scope.count(unassigned, state="open", assigned="nobody")]))
    return Table("Assignee", [OPEN_NOW], rows)


def closed_by(scope: Scope) -> Table:
    people, whole, closed = scope.access.catalog.people, scope.period.whole, Counter[str]()
    for each in scope.tallies.sums(Counted.CLOSED_BY, [whole]):
        if each.detail in people or not each.detail:
            closed[people[each.detail].name if each.detail else SYSTEM] += each.items
    rows = [
        Row(name, [scope.count(number, q=scope.during("was_closed", whole, f"by {name}"))])
        for name, number in closed.most_common()
    ]
    return Table("Closed by", [Column("closed", "Closed", "idle")], rows)
