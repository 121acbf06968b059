"""What an app does to the items of its own built-in trackers. The app has authorised each of these."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.actions import hooking
from tracker.actions.comments import clean_comment
from tracker.actions.creation import Draft, insert_drafts
from tracker.actions.ingest import MAX_ALERTS, Result, ingest
from tracker.actions.ingest.alert import Content
from tracker.actions.moves import move
from tracker.actions.upkeep import replace_words
from tracker.actions.work import Work
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.models import Item, Kind, Severity
from tracker.queries.resolutions import resolution_named


def raise_items(key: str, audience_id: int | None, alerts: Sequence[dict[str, Any]]) -> list[Result]:
    """Raise or reissue items on the built-in tracker `key`. The alerts are those of REST, less their tracker."""
    name, results = catalog.current().builtin[key].name, []
    for start in range(0, len(alerts), MAX_ALERTS):
        sent = [exactjson.encode({"tracker": name, **alert}) for alert in alerts[start : start + MAX_ALERTS]]
        results += ingest(Actor.system(key), sent, audience_id=audience_id)
    if refusal := next((result.refusal for result in results if result.refusal), None):
        raise refusal
    return results


@transaction.atomic
def open_items(actor: Actor, key: str, drafts: Sequence[Draft], *, role: str = "") -> list[int]:
    """Make items that take no reissues, and that four-eyes counts as the actor's. They start in the stage `role`.

    The calling action wears `reporting_hook_faults`, outside its transaction.
    """
    access = Access(actor, catalog.hold())
    access.require_write()
    known, tracker = access.catalog, access.catalog.builtin[key]
    ids = insert_drafts(actor, known.queue_with_role(key, role) if role else known.initial[tracker.pk], drafts)
    if tracker.new_item_hooks:
        for item in Item.objects.filter(pk__in=ids).order_by("pk"):
            hooking.item_created(actor, known, item, [])
    return ids


def advance(work: Work, role: str, *, resolution: str | None = None, comment: str = "") -> None:
    """Move an item to another stage, whatever transitions there are."""
    target = work.catalog.queue_with_role(work.catalog.trackers[work.item.tracker_id].builtin, role)
    if target.pk == work.item.queue_id:
        return
    chosen = resolution_named(target, work.catalog.resolutions_of[target.pk], resolution) if resolution else None
    move(work, target, resolution=chosen, comment=clean_comment(comment), by_app=True)


def note(work: Work, text: str, **facts: Any) -> None:
    """Put something on the record. `text` is the rest of a sentence that starts with the actor's name."""
    work.record(Kind.NOTED, _said(text, facts))


def restate(
    work: Work, text: str, *, summary: str, payload: dict[str, Any] | None = None, severity: str | None = None
) -> None:
    """Change what an item says. Whoever was about to decide on it must look again, and four-eyes counts it an edit."""
    item = work.item
    payload = exactjson.loads(item.payload) if payload is None else payload
    content = Content(item.sym, item.alertkey, severity or Severity(item.severity).label, summary, payload)
    item.summary, item.payload, item.severity = content.summary, content.payload.decode(), content.severity
    item.edited_by_id = work.actor.user_id or item.edited_by_id
    replace_words({item.pk: content.lines})
    facts = {"summary": summary, "payload": payload, "severity": content.severity_name}
    work.record(Kind.RESTATED, _said(text, facts), decisive=True)


def _said(text: str, facts: dict[str, Any]) -> dict[str, Any]:
    exactjson.check_value(data := {"text": text, **facts}, "The entry")
    return data
