"""The administrators' pages. They write only through actions."""

from django.contrib import admin

from tracker.admin import archive, calendars, deliveries, link_types, people, records, rules, trackers, workflow
from tracker.admin.site import site

__all__ = ["archive", "calendars", "deliveries", "link_types", "people", "records", "rules", "trackers", "workflow"]

# Libraries' own admins save rows directly. They load before this app, and so stay behind on the site that it replaces.
admin.site = admin.sites.site = site
