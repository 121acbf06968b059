"""`end_of_day`."""

from tracker.actions import archive
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Shape, plain
from tracker.models.archive import EndOfDay

SETTINGS = Shape("end_of_day", plain(EndOfDay, "at", "time_zone", "partition_by", "active"))


def _apply(run: Run, entry: Entry) -> None:
    archive.save_settings(run.change, run.fill(EndOfDay.current(), entry))


def _stored() -> Entry:
    return SETTINGS.describe(EndOfDay.current())


def _exported() -> Entry | list[Entry]:
    stored = _stored()
    return [] if stored == SETTINGS.describe(EndOfDay()) else stored


SECTIONS = [Section("end_of_day", SETTINGS.read, _apply, _stored, _exported)]
