"""Items for what no request's own item can say."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from dcr.actions import chores
from dcr.failure import Failure
from dcr.models import Chore, Settings
from dcr.models.settings import EXCEPTIONS
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.public.items import advance, holding, note, raise_items

TRIES_BEFORE_TELLING = 5
CHORES_WITH = {"vendor": (Chore.Kind.SUBMIT, Chore.Kind.POLL), "hub": (Chore.Kind.HUB, Chore.Kind.LOOK_FOR_OV)}


class Oddity(NamedTuple):
    """While its item is open, another with the same sym and kind is a reissue."""

    sym: str
    kind: str
    summary: str
    facts: dict[str, Any]
    once: str | None = None


def raise_exceptions(settings: Settings, oddities: Sequence[Oddity]) -> list[int | None]:
    """Returns their items."""
    alerts = [
        {"sym": sym, "alertkey": kind, "summary": summary, "severity": "high", "payload": facts, "id": once}
        for sym, kind, summary, facts, once in oddities
    ]
    return [result.item for result in raise_items(EXCEPTIONS, settings.pk, alerts)] if alerts else []


def close_exceptions(actor: Actor, item_ids: Collection[int], why: str) -> None:
    if item_ids:
        with holding(actor, item_ids) as works:
            for work in works.values():
                if work.item.is_open:
                    note(work, why)
                    advance(work, "closed")


def after_failure(settings: Settings, peer: str, failure: Failure, tries: int) -> None:
    """Wait if the vendor or hub asks for that, and tell stewards once an hour if it keeps failing."""
    if failure.after:
        chores.postpone(CHORES_WITH[peer], failure.after)
    if tries >= TRIES_BEFORE_TELLING:
        summary = f"Calls to the {peer} are failing, and will be tried again. {failure.detail}"
        raise_exceptions(settings, [Oddity(peer, "failing", summary, {}, f"{peer}:{clock.now():%Y-%m-%dT%H}")])
