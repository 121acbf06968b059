"""The keys that alert most, and what became of their items."""

from collections import Counter
from collections.abc import Iterable

from tracker.models.reports import CountedOfKey, Key
from tracker.queries.reports.flow import OPEN_NOW
from tracker.queries.reports.scope import Scope
from tracker.queries.reports.shapes import Column, Row, Table
from tracker.queries.reports.tallies import TIMELESS, KeySum

SHOWN = 15
_CONSIDERED = 60
_COUNTS = [OPEN_NOW, Column("false_alarms", "False alarms", "warn"), Column("closed_otherwise", "Other closed", "idle")]
_MEASURES = [Column("alerts", "Alerts"), Column("false_alarm_rate", "False-alarm rate")]


def noisiest(scope: Scope) -> Table:
    """An item is closed, and a false alarm, only while it stays closed. So a verdict that is overturned is gone."""
    tallies, whole, resolutions = scope.tallies, scope.period.whole, scope.access.catalog.resolutions
    alerts = _summed(tallies.of_keys(CountedOfKey.ALERTS, tallies.likely_noisiest(whole, _CONSIDERED), whole))
    keys = sorted((key for key in alerts if alerts[key] > 1), key=lambda key: (-alerts[key], key))[:SHOWN]
    still_open = _summed(tallies.of_keys(CountedOfKey.STILL_OPEN, keys, TIMELESS))
    closings = tallies.of_keys(CountedOfKey.STILL_CLOSED, keys, whole)
    closed = _summed(closings)
    false = _summed(
        each for each in closings if each.resolution in resolutions and resolutions[each.resolution].false_alarm
    )
    named = Key.objects.filter(pk__in=keys).values_list("pk", "first__tracker", "first__sym", "first__alertkey")
    # Where no resolution marks a false alarm, a rate of 0% would say more than is known.
    judging = {each.queue.tracker_id for each in resolutions.values() if each.false_alarm}
    rows, in_period = [], scope.between("closed", whole)
    for key, tracker_id, sym, alertkey in sorted(named, key=lambda row: keys.index(row[0])):
        tracker, same = scope.trackers[tracker_id], {"sym": sym, "alertkey": alertkey}
        # An empty filter would take in every sym or key.
        empty = [f'{name}:""' for name, value in same.items() if not value]
        counts = [
            scope.count(number, tracker, **same, state=state, q=" ".join([*empty, *conditions]))
            for number, state, *conditions in (
                (still_open[key], "open"),
                (false[key], "closed", in_period, "is:false-alarm"),
                (closed[key] - false[key], "closed", in_period, "not is:false-alarm"),
            )
        ]
        label = scope.place(tracker, " ".join(filter(None, same.values())) or "No key")
        rows.append(
            Row(
                label,
                counts,
                [alerts[key], false[key] / closed[key] if closed[key] and tracker_id in judging else None],
            )
        )
    return Table("Key", _COUNTS, rows, _MEASURES)


def _summed(sums: Iterable[KeySum]) -> Counter[int]:
    totals = Counter[int]()
    for each in sums:
        totals[each.key] += each.number
    return totals
