"""What the desk shows of a breach or a fault. It goes by our own records, since people can edit an item's payload."""

import re

from django.template.loader import render_to_string

from limits import charts
from limits.models import Episode, Limit, LimitAlert
from limits.queries import board, history
from limits.queries.cubes import all_cubes
from limits.queries.freshness import freshness
from limits.queries.standings import standings
from tracker.public.items import Access
from tracker.public.models import Item


def of_breach(access: Access, item: Item) -> str:
    fields = "limit", "as_of"
    latest = (
        Episode.objects.filter(item=item).values_list(*fields, "member").first()
        or LimitAlert.objects.filter(item=item).values_list(*fields, "level_member").last()
    )
    if latest is None:
        return ""
    limit_id, day, member = latest
    limit = Limit.objects.select_related("cube").get(pk=limit_id)
    context = {
        "item": item,
        "limit": limit,
        "day": day,
        "member": member,
        "standing": standings([limit])[limit.pk],
        "unit": board.unit_of(limit.cube, limit),
        "chart": charts.draw(history.history(limit, history.RECENT), absolute=limit.absolute),
    }
    return render_to_string("limits/breach_panel.html", context)


def of_fault(access: Access, item: Item) -> str:
    if (cube := all_cubes().filter(pk=item.audience_id).first()) is None:
        return ""
    named = re.search(r"\b(?:limit|expired) ([0-9]{1,18})$", item.alertkey)
    limit = cube.limits.filter(pk=named[1]).first() if named else None
    context = {
        "cube": cube,
        "freshness": freshness(cube),
        "limit": limit,
        "standing": limit and standings([limit])[limit.pk],
    }
    return render_to_string("limits/fault_panel.html", context)
