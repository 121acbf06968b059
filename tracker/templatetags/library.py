from django import template

from tracker.configfile.durations import format_duration

register = template.Library()
register.filter("duration", format_duration)
