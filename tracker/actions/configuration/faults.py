from django.db.models import Model

from tracker.common.errors import Invalid
from tracker.models import Queue, Resolution, Transition


class Misconfigured(Invalid):
    """A failed check. `rows`, the likeliest culprit first, and `field` let a caller point at its source."""

    code = "misconfigured"

    def __init__(self, detail: str, *rows: Model, field: str = "") -> None:
        super().__init__(detail[0].upper() + detail[1:])
        self.rows = rows
        self.field = field


def fault_in(row: Model, field: str, detail: str) -> Misconfigured:
    return Misconfigured(f"{title(row)}, {field}: {detail}", row, field=field)


def title(row: Model) -> str:
    """How a message names a row: `queue 'Open' of LateTrade`."""
    named = f"{row._meta.verbose_name} {str(row)!r}"
    if isinstance(row, Queue | Transition):
        return f"{named} of {row.tracker}"
    return f"{named} of {title(row.queue)}" if isinstance(row, Resolution) else named
