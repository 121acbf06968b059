from django import template

from dcr.models import Event
from dcr.queries.profiles import key_of
from dcr.stages import PROPOSED, Role

register = template.Library()
register.filter("profile_key", key_of)

Outcome = Event.Outcome
_TINTS: dict[str, str] = {
    **dict.fromkeys((Role.REVIEW, *PROPOSED), "warn"),
    **dict.fromkeys((Role.CONFLICT, Role.STUCK, Role.REJECTED), "bad"),
    **dict.fromkeys((Outcome.CONTRADICTS, Outcome.UNMATCHED, Outcome.NOT_ASKED, Outcome.ID_REUSED), "warn"),
    Role.WAITING: "unknown",
    Role.APPROVED: "good",
    Role.WITHDRAWN: "idle",
}


@register.filter
def tint(state: str) -> str:
    """The colour of a stage, or of an event's outcome."""
    return _TINTS.get(state, "")


@register.filter
def span(seconds: int | None) -> str:
    """A length of time in the one unit that suits it."""
    if seconds is None:
        return "\N{EN DASH}"
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds} s"
