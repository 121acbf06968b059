"""Hooks that only veto."""

from typing import Annotated

from msgspec import Meta

from tracker.public import CASE, NEW_ITEM, TRANSITION, Event, Veto, hook


@hook("require_fields", NEW_ITEM, TRANSITION, CASE)
def require_fields(event: Event, *, fields: Annotated[list[str], Meta(min_length=1)]) -> None:
    """Veto unless the payload has a value in each of these fields."""
    payload = event.item.current_payload
    if missing := [name for name in fields if payload.get(name) in (None, "")]:
        raise Veto(f"The payload needs a value for {', '.join(missing)}.")


@hook("require_assignee", TRANSITION)
def require_assignee(event: Event) -> None:
    """Veto unless the item is assigned to a user or a group."""
    if not (event.item.assignee_user_id or event.item.assignee_group_id):
        raise Veto(f"{event.transition} needs an assignee. Assign the item first.")


@hook("same_sym", CASE)
def same_sym(event: Event) -> None:
    """Veto unless all the linked items have one sym."""
    first, *others = event.linked
    for other in others:
        if other.sym != first.sym:
            raise Veto(f"The linked items need the same sym, and those of #{first.pk} and #{other.pk} differ.")
