"""Configuration files: reading, applying and exporting them."""

from tracker.configfile.applying import apply_files
from tracker.configfile.exporting import export
from tracker.configfile.registry import register
from tracker.configfile.sections import calendars, end_of_day, link_types, people, rules, trackers, webhooks

register(people.GROUPS)
register(people.USERS)
register(calendars.CALENDARS)
register(link_types.LINK_TYPES)
register(trackers.TRACKERS)
for section in (*rules.SECTIONS, *webhooks.SECTIONS, *end_of_day.SECTIONS):
    register(section)

__all__ = ["apply_files", "export", "register"]
