"""A report is a table, in which each count of items comes with the filter that lists those items."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

Filter = dict[str, str]
Measure = int | float | timedelta | None
"""A float is a share."""


def desk_link(wanted: Filter) -> str:
    """The empty values lift the desk's habit of showing only what is open and not snoozed."""
    return f"{reverse('desk')}?{urlencode({'state': '', 'snoozed': ''} | wanted, safe=':')}"


class Count(NamedTuple):
    number: int
    filter: Filter

    @property
    def link(self) -> str:
        return desk_link(self.filter)


class Column(NamedTuple):
    name: str
    title: str
    tone: str = ""
    stacks: bool = False


class Row(NamedTuple):
    label: str
    counts: Sequence[Count]
    measures: Sequence[Measure] = ()
    starts: datetime | None = None


class Table(NamedTuple):
    heading: str
    """What the rows are."""
    counts: Sequence[Column]
    rows: Sequence[Row]
    measures: Sequence[Column] = ()
