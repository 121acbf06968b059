from decimal import Decimal

import httpx

from tracker.public import TRANSITION, Event, Veto, hook


@hook("small_only", TRANSITION)
def small_only(event: Event, *, most: Decimal, field: str = "qty") -> None:
    """Veto if a payload field is above a limit."""
    if event.item.current_payload.get(field, 0) > most:
        raise Veto(f"{event.transition} is only for a {field} of up to {most}.")


@hook("tell_ledger", TRANSITION, after_commit=True)
def tell_ledger(event: Event, *, url: str) -> None:
    """Give the ledger the item's resolution."""
    httpx.put(f"{url}/{event.item.id}", json={"resolution": event.resolution}).raise_for_status()
