"""The search language as rules use it: strictly, and on alerts that are not stored yet."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

from django.db import connection
from django.db.models import BooleanField, ExpressionWrapper, Q

from tracker.access import Access
from tracker.catalog import Catalog
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.common.schedules import zone_named
from tracker.common.words import Lines
from tracker.models import Item
from tracker.queries.search.meaning import read

_RULES = Actor.system("rules")
_OF_AN_ALERT = ("tracker", "sym", "key", "alertkey", "summary", "severity", "payload")

# These take the tables' names, so the SQL of any search reads the alerts as if they were new items.
_AS_ITEMS = """
    WITH alert AS (
        SELECT -place AS id, sent FROM jsonb_array_elements(%s::jsonb) WITH ORDINALITY each (sent, place)
    ), tracker_item AS MATERIALIZED (
        SELECT id, (sent ->> 0)::bigint AS tracker_id, (sent ->> 1)::bigint AS queue_id,
            (sent ->> 2)::smallint AS severity, sent ->> 3 AS sym, sent ->> 4 AS alertkey, sent ->> 5 AS summary,
            sent ->> 6 AS payload, '' AS edits
        FROM alert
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
    """Refuse, with the cause, a text that is not a condition on an alert."""
    for name, _ in sorted(read(text, strict=True).named):
        if name not in _OF_AN_ALERT:
            raise Invalid(
                f"A rule looks at an alert, so it cannot use {name}. It can use: {', '.join(_OF_AN_ALERT)}.",
                code="invalid_condition",
            )


def condition(text: str, access: Access) -> Q:
    """What a rule means, for items that are stored. Its dates are in the business zone."""
    return read(text, strict=True).condition(access, zone_named())


@lru_cache(maxsize=32)
def _statement(texts: tuple[str, ...], catalog: Catalog) -> tuple[str, Any]:
    """Compiling costs more than running."""
    access = Access(_RULES, catalog)
    tests = {f"rule{n}": ExpressionWrapper(condition(text, access), BooleanField()) for n, text in enumerate(texts)}
    return Item.objects.annotate(**tests).order_by("-pk").values_list(*tests).query.sql_with_params()


def matches(texts: Sequence[str], alerts: Sequence[tuple[int, Content]], catalog: Catalog) -> list[list[int]]:
    """For each alert, given with its tracker's id, the indexes of the texts that it would match as a new item."""
    if not texts or not alerts:
        return [[] for _ in alerts]
    statement, params = _statement(tuple(texts), catalog)
    sent = [
        (
            *(tracker_id, catalog.initial[tracker_id].pk, content.severity),
            *(content.sym, content.alertkey, content.summary, content.payload.decode(), *content.lines),
        )
        for tracker_id, content in alerts
    ]
    with connection.cursor() as cursor:
        cursor.execute(_AS_ITEMS + statement, (exactjson.dumps(sent), *params))
        return [[index for index, holds in enumerate(row) if holds] for row in cursor.fetchall()]
