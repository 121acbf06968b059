"""The one way in which a limit is written: as a new version, which evaluation hears of."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import IntegrityError, transaction

from limits.models import Arrival, Limit, LimitVersion, Proposal
from limits.terms import FIELDS, Terms
from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.common.schedules import today

_TABLE = Limit._meta.db_table
_COLUMNS = [f'"{name}"' for name in ("cube_id", "version", "changed_at", "unscheduled", "review_on", *FIELDS)]
_SENT = f"json_populate_recordset(NULL::{_TABLE}, %s::json)"
_UPDATE = f"""
    UPDATE {_TABLE} SET ({", ".join(_COLUMNS)}) = ({", ".join(f"sent.{name}" for name in _COLUMNS)})
    FROM {_SENT} sent WHERE {_TABLE}.id = sent.id
"""
_INSERT = f"INSERT INTO {_TABLE} SELECT * FROM {_SENT}"


class Revision(NamedTuple):
    limit: Limit
    """Locked, or not yet stored."""
    terms: Terms
    cause: str
    proposal: Proposal | None = None


def store(actor: Actor, revisions: Sequence[Revision]) -> None:
    """The caller has authorised and checked them. Any number take the same few statements."""
    if not revisions:
        return
    now, day = clock.now(), today()
    new_ids = iter(sql.next_ids(_TABLE, sum(each.limit.pk is None for each in revisions)))
    rows, versions = [], []
    for limit, terms, cause, proposal in revisions:
        # An expiry that has been dealt with is not looked at again, and one that is news is, however long ago.
        expiry_is_news = limit.pk is None or limit.end_date != terms.end_date or limit.review_on is not None
        limit.review_on = terms.next_turn(day) or (terms.expires_on if expiry_is_news else None)
        limit.pk, limit.version, limit.changed_at = limit.pk or next(new_ids), limit.version + 1, now
        limit.take(terms)
        limit._state.adding = False
        data = terms.as_data()
        own = {name: getattr(limit, name) for name in ("id", "cube_id", "version", "changed_at", "unscheduled")}
        rows.append(data | own | {"review_on": limit.review_on})
        versions.append(
            (limit.pk, limit.version, str(cause), exactjson.dumps(data), now, actor.name, proposal and proposal.pk)
        )
    try:
        with transaction.atomic():
            sql.run(_UPDATE, exactjson.dumps([row for row in rows if row["version"] != 1]))
            sql.run(_INSERT, exactjson.dumps([row for row in rows if row["version"] == 1]))
    except IntegrityError as error:
        raise Conflict(
            "A limit of the same cube, name and polling has just been approved for some of these dates.",
            code="limits_overlap",
        ) from error
    sql.copy(f'{LimitVersion._meta.db_table} (limit_id, number, cause, data, at, "by", proposal_id)', versions)
    call_for_evaluation(each.limit for each in revisions)


def call_for_evaluation(limits: Iterable[Limit]) -> None:
    cube_ids = {limit.cube_id for limit in limits}
    Arrival.objects.bulk_create(Arrival(cube_id=each, cause=Arrival.Cause.LIMIT) for each in cube_ids)
