from typing import Any

from tracker.actions.app_items import raise_items
from tracker.actions.builtin import SYSTEM


def tell_administrators(sym: str, alertkey: str, summary: str, payload: dict[str, Any], id: str | None = None) -> None:
    """Raise or reissue an item on the System tracker. Its readers need not see other items, so quote none."""
    alert = {"sym": sym, "alertkey": alertkey, "severity": "high", "summary": summary, "payload": payload, "id": id}
    raise_items(SYSTEM, None, [alert])
