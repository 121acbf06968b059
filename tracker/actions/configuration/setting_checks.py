"""The settings that are more than a plain value: hooks, forms, calendars, file types and link texts."""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import Model

from tracker import forms, hooks
from tracker.actions.configuration.faults import Misconfigured, fault_in, title
from tracker.actions.configuration.rule_checks import check_rule
from tracker.business_hours import calendar_faults
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.models import Calendar, LinkType, Queue, Tracker, Transition
from tracker.models.rules import Rule

HOOK_POINTS: dict[str, hooks.Point] = {
    "new_item_hooks": hooks.NEW_ITEM,
    "case_hooks": hooks.CASE,
    "ttl_hooks": hooks.TTL,
    "hooks": hooks.TRANSITION,
    "notification_hooks": hooks.NOTIFICATION,
}

_JSON_CHECKS: dict[str, Callable[[object], None]] = {
    "form": forms.check_schema,
    **{field: partial(hooks.check, point) for field, point in HOOK_POINTS.items()},
}
_EXTENSION = re.compile(r"[a-z0-9]{1,20}")


def tidy_settings(row: Model) -> None:
    if isinstance(row, Tracker):
        row.attachment_types = " ".join(
            dict.fromkeys(each.lstrip("*.") or each for each in _words(row.attachment_types))
        )
    elif isinstance(row, Calendar):
        row.days = " ".join(dict.fromkeys(_words(row.days)))
        row.holidays = " ".join(sorted(set(_words(row.holidays))))


def check_settings(row: Model) -> None:
    if isinstance(row, Tracker | Queue | Transition):
        _check_json(row)
    if isinstance(row, Tracker):
        _check_attachment_types(row)
        _check_silence(row)
    elif isinstance(row, Queue):
        _check_ttl_is_set(row)
    elif isinstance(row, Transition) and row.assign_to_id and row.assign_to_current_user:
        raise fault_in(row, "assign_to", "It assigns to a named user or to the current one, not both.")
    elif isinstance(row, Calendar):
        for field, detail in calendar_faults(row).items():
            raise fault_in(row, field, detail)
    elif isinstance(row, LinkType):
        _check_link_texts(row)
    elif isinstance(row, Rule):
        check_rule(row)


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


def _check_json(row: Model) -> None:
    for field, check in _JSON_CHECKS.items():
        if text := getattr(row, field, ""):
            try:
                check(exactjson.loads(text))
            except Invalid as refusal:
                raise fault_in(row, field, refusal.detail) from None


def _check_attachment_types(tracker: Tracker) -> None:
    for extension in tracker.attachment_types.split():
        if not _EXTENSION.fullmatch(extension):
            raise fault_in(tracker, "attachment_types", f"{extension[:40]!r} is not a file's last extension, like pdf.")


def _check_silence(tracker: Tracker) -> None:
    if tracker.max_silence is None:
        if tracker.silence_calendar_id:
            raise fault_in(tracker, "silence_calendar", "This applies only where the tracker has a longest silence.")
    elif tracker.builtin:
        raise fault_in(tracker, "max_silence", "A built-in tracker has no feed.")
    elif not timedelta(0) < tracker.max_silence <= timedelta(days=366):
        raise fault_in(tracker, "max_silence", "It must be more than zero and at most 366 days.")


def _check_ttl_is_set(queue: Queue) -> None:
    for field in ("calendar", "ttl_hooks"):
        if getattr(queue, field) and not queue.ttl:
            raise fault_in(queue, field, "This applies only where the queue has a time to live.")


def _check_link_texts(pair: LinkType) -> None:
    """A link is asked for by one text, which must tell both its type and its direction."""
    for other in LinkType.objects.exclude(pk=pair.pk):
        for field in ("name", "complement"):
            text = getattr(pair, field)
            if text.casefold() in (other.name.casefold(), other.complement.casefold()):
                raise Misconfigured(f"{text!r} is already a text of the {title(other)}.", pair, field=field)
