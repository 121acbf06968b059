"""Hooks that give an item to someone, or move it on."""

from typing import Annotated, Any

from tracker import public
from tracker.common import exactjson
from tracker.public import NEW_ITEM, TRANSITION, TTL, Event, Item, Named, Refusal, hook

User = Annotated[str, Named.USER]
Group = Annotated[str, Named.GROUP]


@hook("assign", NEW_ITEM, TRANSITION, TTL)
def assign(event: Event, *, user: User | None = None, group: Group | None = None) -> None:
    """Assign an open item to a user or a group. With neither, unassign it."""
    if event.item.is_open:
        public.assign(event.system, event.item.pk, user=user, group=group)


@hook("route", NEW_ITEM, TRANSITION, TTL)
def route(
    event: Event, *, field: str, users: dict[str, User] | None = None, groups: dict[str, Group] | None = None
) -> None:
    """Assign an open item to the user or the group that is listed for the value of a payload field."""
    value = _text_in(event.item, field)
    if user := (users or {}).get(value):
        assign(event, user=user)
    elif group := (groups or {}).get(value):
        assign(event, group=group)


@hook("transition", NEW_ITEM, TRANSITION, TTL)
def make_transition(
    event: Event,
    *,
    transition: Annotated[str, Named.TRANSITION],
    comment: str = "",
    resolution: Annotated[str, Named.RESOLUTION] | None = None,
    form: dict[str, Any] | None = None,
    when: dict[str, Any] | None = None,
) -> None:
    """Make a transition. With `when`, only if the payload has those values."""
    if when and not exactjson.has_values(event.item.current_payload, when):
        return
    try:
        public.make_transition(
            event.system, event.item.pk, transition, comment=comment, resolution=resolution, form=form
        )
    except Refusal as refusal:
        # A reopened item may start in any queue, and an earlier hook may have moved the item on.
        elsewhere = event.reopened or event.item.queue.name != (event.to_queue or event.from_queue)
        if not (elsewhere and refusal.code == "wrong_queue"):
            raise


def _text_in(item: Item, field: str) -> str:
    value = item.current_payload.get(field)
    return value if isinstance(value, str) else exactjson.dumps(value)
