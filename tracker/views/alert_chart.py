"""The chart of the open item's alerts."""

from typing import Any

from django.utils import timezone

from tracker.common.charts import Series, columns
from tracker.models import Item
from tracker.queries import alert_times

_UNITS = ((86_400, "day", "%d %b %Y"), (3600, "hour", "%d %b %H:%M"), (60, "minute", "%H:%M"), (1, "second", "%X"))


def alert_chart(item: Item) -> dict[str, Any] | None:
    """None until there are alerts at two times to compare."""
    if item.issue_count < 2:
        return None
    span, stretches = alert_times.of_item(item, timezone.get_current_timezone())
    if len(stretches) < 2:
        return None
    seconds, unit, layout = next(each for each in _UNITS if span.total_seconds() >= each[0])
    number = int(span.total_seconds()) // seconds
    labels, counts = [each.start.strftime(layout) for each in stretches], [each.alerts for each in stretches]
    return {
        "chart": columns(labels, [Series("Alerts", counts)], most_ticks=4),
        "per": f"per {unit}" if number == 1 else f"per {number} {unit}s",
    }
