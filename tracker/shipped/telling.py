"""Hooks that say something."""

from typing import Annotated

from msgspec import Meta

from tracker import public
from tracker.public import NEW_ITEM, NOTIFICATION, TRANSITION, TTL, Event, Named, hook


@hook("notify", NEW_ITEM, NOTIFICATION, TTL)
def notify(
    event: Event,
    *,
    users: list[Annotated[str, Named.USER]] | None = None,
    groups: list[Annotated[str, Named.GROUP]] | None = None,
    text: str = "",
) -> None:
    """Tell these users and groups, as far as they may see the item."""
    public.notify(event.item, text or _news(event), users=users or (), groups=groups or ())


@hook("comment", NEW_ITEM, TRANSITION, TTL)
def comment(event: Event, *, text: Annotated[str, Meta(pattern=r"\S")]) -> None:
    """Add a comment, such as the steps to take next."""
    public.add_comment(event.system, event.item.pk, text)


def _news(event: Event) -> str:
    if event.point == TTL:
        return f"It is overdue in {event.from_queue}."
    if event.from_queue:
        return f"{event.actor.name} {'reopened' if event.reopened else 'moved'} it to {event.to_queue}."
    return f"It is new in {event.to_queue}."
