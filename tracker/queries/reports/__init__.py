"""The reports. They read only what `actions.tallying` has counted."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from django.http import FileResponse

from tracker.common.errors import NotFound
from tracker.common.tables.writing import table_download
from tracker.queries.reports import durations, flow, keys, people
from tracker.queries.reports.flow import totals
from tracker.queries.reports.scope import PARAMETERS, Scope
from tracker.queries.reports.shapes import Measure, Table

__all__ = ["PARAMETERS", "REPORTS", "Report", "Scope", "download", "named", "plain", "totals"]


class Report(NamedTuple):
    name: str
    title: str
    description: str
    table: Callable[[Scope], Table]


REPORTS = [
    Report("flow", "Inflow and outflow", "Items opened, reopened and closed.", flow.flow),
    Report("backlog", "Backlog by age", "Items open now, by the time since they were first opened.", flow.backlog),
    Report("ttl-misses", "TTL misses", "Items that became overdue in the period.", durations.ttl_misses),
    Report(
        "time-in-queue",
        "Time in queue",
        "Items that left a queue in the period, by their stay.",
        durations.time_in_queue,
    ),
    Report(
        "time-to-close",
        "Time to close",
        "Items closed in the period, by the time since they were opened or reopened.",
        durations.time_to_close,
    ),
    Report("workload", "Workload", "Items open now, by assignee.", people.workload),
    Report("closed-by", "Work done", "Items closed in the period, by who closed them.", people.closed_by),
    Report(
        "keys",
        "Noisiest keys",
        "The keys with the most alerts in the period, and their items: open now, or closed in the period.",
        keys.noisiest,
    ),
]


def named(name: str) -> Report:
    for report in REPORTS:
        if report.name == name:
            return report
    raise NotFound(f"There is no report {name[:40]!r}. There are: {', '.join(each.name for each in REPORTS)}.")


def plain(measure: Measure) -> int | float | None:
    """For programs and spreadsheets, with a duration in seconds."""
    if isinstance(measure, timedelta):
        return int(measure.total_seconds())
    return None if measure is None else round(measure, 4)


def download(report: Report, scope: Scope, kind: str) -> FileResponse:
    table, period = report.table(scope), scope.period
    units = (f"{each.title}, in seconds" if each.name.endswith("_seconds") else each.title for each in table.measures)
    header = [table.heading, *(each.title for each in table.counts), *units]
    rows = (
        [row.starts or row.label, *(each.number for each in row.counts), *map(_cell, row.measures)]
        for row in table.rows
    )
    name = f"{report.title} {scope.tracker} {period.first} to {period.last} {period.zone}"
    return table_download(name, kind, header, rows)


def _cell(measure: Measure) -> Decimal | None:
    return None if measure is None else Decimal(str(plain(measure)))
