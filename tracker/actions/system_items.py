from typing import Any

from tracker import catalog
from tracker.actions.builtin import SYSTEM
from tracker.actions.ingest import ingest
from tracker.common import exactjson
from tracker.common.actor import Actor


def tell_administrators(sym: str, alertkey: str, summary: str, payload: dict[str, Any], id: str | None = None) -> None:
    """Raise or reissue an item on the System tracker. Its readers need not see other items, so quote none."""
    alert = {"tracker": catalog.current().builtin[SYSTEM].name, "sym": sym, "alertkey": alertkey, "severity": "high"}
    sent = exactjson.encode(alert | {"summary": summary, "payload": payload, "id": id})
    (result,) = ingest(Actor.system(SYSTEM), [sent])
    if result.refusal:
        raise result.refusal
