"""Configuration files: reading, applying and exporting them."""

from tracker.configfile.applying import apply_files
from tracker.configfile.exporting import export
from tracker.configfile.registry import register
from tracker.configfile.sections import people, trackers

register(people.GROUPS)
register(people.USERS)
register(trackers.TRACKERS)

__all__ = ["apply_files", "export", "register"]
