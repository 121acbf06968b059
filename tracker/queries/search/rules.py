"""The search language as rules use it: strictly, and on alerts that are not stored yet."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

from django.db import connection
from django.db.models import BooleanField, ExpressionWrapper, Q

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.common.schedules import zone_named
from tracker.common.words import Lines
from tracker.models import Item
from tracker.queries.search.meaning import read

_RULES = Actor.system("rules")

# These take the tables' names, so the SQL of any search reads the alerts as if they were new items.
_AS_ITEMS = """
    WITH alert AS (
        SELECT -place AS id, (sent ->> 0)::bigint AS tracker_id, (sent ->> 1)::bigint AS queue_id,
            (sent ->> 2)::smallint AS severity, sent
        FROM jsonb_array_elements(%s::jsonb) WITH ORDINALITY each (sent, place)
    ), tracker_item AS (
        SELECT item.* FROM alert, jsonb_populate_record(NULL::tracker_item, %s::jsonb || jsonb_build_object(
            'id', id, 'tracker_id', tracker_id, 'queue_id', queue_id, 'severity', severity,
            'sym', sent -> 3, 'alertkey', sent -> 4, 'summary', sent -> 5, 'payload', sent -> 6
        )) item
    ), tracker_itemwords AS MATERIALIZED (
        SELECT id AS item_id, sent ->> 7 AS names, sent ->> 8 AS summary, sent ->> 9 AS payload,
            '' AS comments, '' AS added, '' AS earlier, concat(sent ->> 7, sent ->> 8, sent ->> 9)::tsvector AS words
        FROM alert
    )
"""


class Content(Protocol):
    sym: str
    alertkey: str
    summary: str
    severity: int
    payload: bytes

    @property
    def lines(self) -> Lines: ...


def check(text: str) -> None:
    """Refuse, with the cause, a text that is not a condition that means the same to everyone."""
    if read(text, strict=True).is_personal:
        raise Invalid("A rule holds for everyone, so it cannot speak of me or mine.", code="invalid_condition")


def condition(text: str, access: Access) -> Q:
    """What a rule means, for items that are stored. Its dates are in the business zone."""
    return read(text, strict=True).condition(access, zone_named())


@lru_cache(maxsize=32)
def _statement(texts: tuple[str, ...], catalog: Catalog, second: int) -> tuple[str, Any]:
    """Compiling costs more than running. `second` keeps relative times fresh."""
    access = Access(_RULES, catalog)
    tests = {f"rule{n}": ExpressionWrapper(condition(text, access), BooleanField()) for n, text in enumerate(texts)}
    return Item.objects.annotate(**tests).order_by("-pk").values_list(*tests).query.sql_with_params()


def matches(texts: Sequence[str], alerts: Sequence[tuple[int, Content]], catalog: Catalog) -> list[list[int]]:
    """For each alert, given with its tracker's id, the indexes of the texts that it would match as a new item."""
    if not texts or not alerts:
        return [[] for _ in alerts]
    now = clock.now()
    is_moving = any(read(text, strict=True).moving for text in texts)
    statement, params = _statement(tuple(texts), catalog, int(now.timestamp()) if is_moving else 0)
    sent = [
        (
            *(tracker_id, catalog.initial[tracker_id].pk, content.severity),
            *(content.sym, content.alertkey, content.summary, content.payload.decode(), *content.lines),
        )
        for tracker_id, content in alerts
    ]
    new = {"issue_count": 1, "overdue": False, "snoozed": False, "tags": [], "edits": ""}
    stamps = dict.fromkeys(("opened_at", "entered_at", "last_alert_at"), now)
    with connection.cursor() as cursor:
        cursor.execute(_AS_ITEMS + statement, (exactjson.dumps(sent), exactjson.dumps(new | stamps), *params))
        return [[index for index, holds in enumerate(row) if holds] for row in cursor.fetchall()]
