"""How a row's columns and cells read on a page."""

from datetime import date
from decimal import Decimal

from django import template
from django.utils.dateformat import format as format_date

from tracker.common import decimals

register = template.Library()


@register.filter
def column_label(name: str) -> str:
    return name.replace("_", " ").capitalize()


@register.filter
def cell_text(value: object) -> str:
    match value:
        case None | "":
            return "(blank)"
        case bool():
            return "yes" if value else "no"
        case Decimal():
            return decimals.grouped(value)
        case date():
            return format_date(value, "j M Y")
    return str(value)
