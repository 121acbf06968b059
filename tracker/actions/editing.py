from typing import Any

from tracker.actions.ingest.alert import MAX_ALERT_BYTES
from tracker.actions.upkeep import add_words
from tracker.actions.work import working
from tracker.common import exactjson, words
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, TooLarge
from tracker.models import Item, Kind


def edit_payload(actor: Actor, item_id: int, changes: dict[str, Any], *, version: int | None = None) -> Item:
    """Set top-level fields of the payload; None removes one. Edits lie over the alerts' data and outlast it."""
    with working(actor, item_id, version) as work:
        work.require_open()
        item = work.item
        if work.catalog.trackers[item.tracker_id].builtin:
            raise Forbidden("The payload of a built-in tracker's item is not edited by hand.")
        exactjson.check_value(changes, "The payload")
        shown = item.current_payload
        # Compared as JSON, since Python takes true for 1 and 1.50 for 1.5.
        after = {
            name: value
            for name, value in changes.items()
            if (name in shown if value is None else exactjson.encode(value) != exactjson.encode(shown.get(name)))
        }
        if after:
            edits = exactjson.encode(item.edited_fields | after)
            if len(edits) > MAX_ALERT_BYTES:
                raise TooLarge(f"An item's edits take at most {MAX_ALERT_BYTES:,} bytes.")
            item.edits, item.edited_by_id = edits.decode(), actor.user_id or item.edited_by_id
            work.gather(add_words, (item.pk, words.apart(exactjson.leaves(after))))
            before = {name: shown.get(name) for name in after}
            work.record(Kind.EDITED, {"before": before, "after": after}, decisive=True)
    return work.item
