"""The open item's controls for snoozing, suppressing and tagging."""

from datetime import datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone

from tracker.access import Access
from tracker.actions.snoozing import snooze, wake
from tracker.actions.tagging import split_tags, tag
from tracker.common import clock
from tracker.common.errors import Invalid
from tracker.models import Item
from tracker.queries import rules
from tracker.queries.search.syntax import quoted
from tracker.queries.snoozes import why_not_snoozed

BUTTONS = frozenset({"snooze", "wake", "tag", "untag"})

_SPANS = {"1 hour": timedelta(hours=1), "4 hours": timedelta(hours=4), "1 week": timedelta(weeks=1)}
_MORNING = time(8)


def context(access: Access, item: Item) -> dict[str, Any]:
    return {"stays_in_sight": why_not_snoozed(item, access.catalog), "new_suppression": _new_suppression(access, item)}


def _new_suppression(access: Access, item: Item) -> str:
    """The address of a rule's form, filled in for alerts like this item's."""
    tracker = access.catalog.trackers[item.tracker_id]
    same = [f"{name}:{quoted(value)}" for name, value in (("sym", item.sym), ("key", item.alertkey)) if value]
    if not same or not item.last_alert_at or tracker not in rules.settable(access):
        return ""
    return f"{reverse('new-suppression')}?{urlencode({'tracker': tracker.name, 'condition': ' '.join(same)})}"


def act(access: Access, item_id: int, form: QueryDict) -> None:
    if "snooze" in form:
        until = posted_until(form)
        snooze(access.actor, item_id, until=until, until_alert=until is None or "until_alert" in form)
    elif "wake" in form:
        wake(access.actor, item_id)
    elif "untag" in form:
        tag(access.actor, item_id, remove=form.getlist("untag"))
    elif tags := split_tags(form.get("tags", "")):
        tag(access.actor, item_id, add=tags)
    else:
        raise Invalid("Type a tag to add.")


def posted_until(form: QueryDict) -> datetime | None:
    choice, now = form.get("snooze_for", ""), clock.now()
    if choice in _SPANS:
        return now + _SPANS[choice]
    if choice == "tomorrow":
        return timezone.make_aware(datetime.combine(timezone.localdate(now) + timedelta(days=1), _MORNING))
    if choice == "alert":
        return None
    try:
        typed: datetime = forms.DateTimeField().clean(form.get("snooze_until"))
    except forms.ValidationError:
        raise Invalid("Choose the date and time at which the snooze ends.") from None
    return typed
