"""How figures read on a page."""

from datetime import date
from decimal import Decimal

from django import template
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from limits import charts
from limits.statuses import Status
from tracker.common.decimals import grouped
from tracker.common.schedules import today
from tracker.public.pages import day

register = template.Library()

FULL_BAR = 125
"""The utilisation at which a bar is full. The stylesheet marks 100% at four fifths."""


@register.filter
def figure(number: Decimal | None) -> str:
    """A long fraction is cut, visibly, and never rounded onto a bound. Its title has it all."""
    if number is None:
        return "\N{EN DASH}"
    whole, _, fraction = (text := grouped(number)).partition(".")
    if len(fraction) <= (places := max(2, 5 - number.adjusted())) + 2:
        return f"{text}0" if len(fraction) == 1 else text
    return format_html('<span title="{}">{}.{}…</span>', text, whole, fraction[:places])


@register.filter
def dated(on: date) -> str:
    """A date of facts, with its age."""
    days = (today() - on).days
    age = f"{days:,} day{pluralize(days)} old" if days > 0 else "ahead" if days else "today"
    return format_html('{} <span class="muted">{}</span>', day(on), age)


@register.filter
def status_label(status: str) -> str:
    return str(Status(status).label)


register.filter("past_tone", charts.tone_of)


@register.simple_tag
def past_result(status: str) -> str:
    return format_html('<span class="pill {}">{}</span>', charts.tone_of(status), status_label(status))


@register.simple_tag
def gauge(utilisation: Decimal | None, tone: str) -> str:
    if utilisation is None:
        return "\N{EN DASH}"
    # Below zero, a figure is further from the bound than the bound's own size. None of the limit is used.
    used = max(utilisation, Decimal(0))
    width = f"{100 * min(used, Decimal(FULL_BAR)) / FULL_BAR:.1f}"
    markup = '<span class="gauge {}"><span class="track"><i data-span="{}"></i></span><b>{}%</b></span>'
    return format_html(markup, tone, width, f"{used:,.2f}")
