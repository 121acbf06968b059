"""What sections share while files are applied."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from django.contrib.auth.models import Group, User
from django.db.models import Model

from tracker.actions.configuration import Change, Misconfigured
from tracker.common.errors import Invalid
from tracker.configfile.shapes import Entry
from tracker.configfile.values import Name
from tracker.models import Calendar

Row = TypeVar("Row", bound=Model)


class Run:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.remarks: list[str] = []
        """Lines to print after the difference."""
        self._sources: list[tuple[Model, Entry]] = []

    @cached_property
    def groups(self) -> dict[str, Group]:
        return {group.name: group for group in Group.objects.all()}

    @cached_property
    def users(self) -> dict[str, User]:
        return {user.username: user for user in User.objects.all()}

    @cached_property
    def calendars(self) -> dict[str, Calendar]:
        return {calendar.name: calendar for calendar in Calendar.objects.all()}

    def find_groups(self, names: Iterable[Name]) -> list[Group]:
        return [name.look_up("group", self.groups) for name in sorted(names)]

    def fill(self, row: Row, entry: Entry) -> Row:
        """Put the entry's plain keys on the row, unsaved."""
        self.attribute(row, entry)
        entry.fill(row)
        return row

    def attribute(self, row: Model, entry: Entry) -> None:
        """Report a check that fails on this row at this entry."""
        self._sources.append((row, entry))

    def locate(self, fault: Misconfigured) -> Invalid:
        for culprit in fault.rows:
            for row, entry in self._sources:
                if row == culprit:
                    return entry.place_of(fault.field).error(fault.detail)
        return fault
