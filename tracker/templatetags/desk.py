"""How values read on a page."""

from datetime import MAXYEAR, MINYEAR, date, datetime
from decimal import Decimal
from typing import Any

import msgspec
from django import template
from django.utils import timezone
from django.utils.html import format_html

from tracker.common import decimals, exactjson

register = template.Library()


@register.filter
def moment(at: datetime) -> str:
    """A time in the user's zone."""
    return _time(at, "moment", "%d %b %Y, %H:%M:%S")


@register.filter
def senders_moment(text: str) -> str:
    """A sender's RFC 3339 time. One at the very ends of the calendar has no place in some zones, and stays as sent."""
    at = datetime.fromisoformat(text)
    return moment(at) if MINYEAR < at.year < MAXYEAR else text


@register.filter
def age(at: datetime) -> str:
    """A time that the page's script keeps showing as "5m" or "2d"."""
    return _time(at, "age", "%d %b")


@register.filter
def day(on: date) -> str:
    return format_html('<time datetime="{}">{} {}</time>', on.isoformat(), on.day, on.strftime("%b %Y"))


def _time(at: datetime, kind: str, layout: str) -> str:
    local = timezone.localtime(at)
    return format_html(
        '<time class="{}" datetime="{}" title="{}">{}</time>',
        kind,
        local.isoformat(timespec="seconds"),
        local.strftime("%a %d %b %Y, %H:%M:%S %Z"),
        local.strftime(layout).lstrip("0"),
    )


@register.filter
def amount(number: Decimal | int | None) -> str:
    """Exact, and with its thousands marked. An absent one is a dash."""
    return "\N{EN DASH}" if number is None else decimals.grouped(Decimal(number))


@register.filter
def fields(payload: dict[str, Any] | None) -> list[tuple[str, str, bool]]:
    """Each field's name and text, and whether that text is JSON."""
    return [
        (name, value, False) if isinstance(value, str) else (name, msgspec.json.format(exactjson.dumps(value)), True)
        for name, value in (payload or {}).items()
    ]


@register.filter
def changes(edit: dict[str, Any]) -> list[tuple[str, str | None, str | None]]:
    """Each edited field's name, and its text before and after. An absent value has none."""
    before, after = (
        {name: text for name, text, _ in fields(edit[side]) if edit[side][name] is not None}
        for side in ("before", "after")
    )
    return [(name, before.get(name), after.get(name)) for name in edit["after"]]


@register.simple_tag(takes_context=True)
def count(context: template.Context, kind: str, pk: int) -> str:
    """A count that the page's script keeps up to date."""
    name = f"{kind}-{pk}"
    number = (context.get("counts") or {}).get(name, "")
    return format_html('<span class="count" data-count="{}" data-value="{}">{}</span>', name, number, number)
