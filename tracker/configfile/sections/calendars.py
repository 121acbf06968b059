"""`calendars`."""

from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Shape, plain, structured
from tracker.configfile.structured import Words
from tracker.models import Calendar

CALENDAR = Shape(
    "calendar",
    {
        **plain(Calendar, "name", "time_zone"),
        **structured(Calendar, Words, "days"),
        **plain(Calendar, "opens", "closes", "public_holidays"),
        **structured(Calendar, Words, "holidays"),
    },
    ("name",),
)


def _apply(run: Run, entries: list[Entry]) -> None:
    for entry in entries:
        run.change.save(run.fill(run.calendars.setdefault(entry.name, Calendar()), entry))


def _stored() -> list[Entry]:
    return [CALENDAR.describe(calendar) for calendar in Calendar.objects.all()]


CALENDARS = Section("calendars", CALENDAR.read_list, _apply, _stored)
