"""Setting exchange rates."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from limits.cubes.facts import last_allowed_day
from limits.cubes.storing import FIRST_DAY
from limits.models import Cube, CubeRight, Rate
from limits.queries.rates import LASTS_DAYS
from tracker.common import clock, sql
from tracker.common.actor import Actor
from tracker.public.config import Misconfigured
from tracker.public.items import Access, catalog

_ARRIVALS = f"""
    INSERT INTO limits_arrival (cube_id, day, cause, at)
    SELECT DISTINCT d.cube_id, d.day, 'rate', %s::timestamptz
    FROM unnest(%s::bigint[], %s::date[], %s::text[], %s::text[]) r (cube_id, day, base, quote)
    JOIN limits_measure m ON m.currency IN (r.base, r.quote) AND m.cube_id = coalesce(r.cube_id, m.cube_id)
    JOIN limits_cubedate d ON d.cube_id = m.cube_id AND d.day BETWEEN r.day AND r.day + {LASTS_DAYS}
"""


@transaction.atomic
def push_rates(actor: Actor, cube: Cube | None, rates: Sequence[Rate]) -> int:
    """A cube's own rates take its `load` grant. Shared ones move every cube's figures, and take an administrator."""
    access = Access(actor, catalog.hold())
    if cube:
        access.require(CubeRight.LOAD, cube.pk, f"load the rates of {cube}")
    else:
        access.require_administrator()
    for rate in rates:
        rate.cube = cube
    return store_rates(actor, rates)


def store_rates(actor: Actor, rates: Sequence[Rate]) -> int:
    """For a caller that has authorised them. Returns how many are new or changed."""
    wanted: dict[tuple, Rate] = {}
    for rate in rates:
        check_rate(rate)
        if wanted.setdefault((rate.cube_id, rate.day, rate.base, rate.quote), rate) is not rate:
            raise Misconfigured(f"The rate {rate} is given twice.", rate)
    stored = Rate.objects.filter(day__in={rate.day for rate in rates})
    known = {row[:4]: row[4] for row in stored.values_list("cube", "day", "base", "quote", "rate")}
    # In one order, so that two senders cannot deadlock.
    changed = sorted((rate for key, rate in wanted.items() if known.get(key) != rate.rate), key=str)
    for rate in changed:
        rate.set_by, rate.set_at = actor.name, clock.now()
    Rate.objects.bulk_create(
        changed,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["base", "quote", "day", "cube"],
        update_fields=["rate", "set_by", "set_at"],
    )
    announce_rates(changed)
    return len(changed)


def check_rate(rate: Rate) -> None:
    try:
        rate.clean_fields(exclude=["cube"])
        rate.clean()
    except ValidationError as error:
        raise Misconfigured(f"The rate {rate}: {' '.join(error.messages)}", rate) from None
    if not FIRST_DAY <= rate.day <= last_allowed_day():
        raise Misconfigured(f"The rate {rate} is more than a day ahead, or before 1900.", rate, field="day")


def announce_rates(rates: Sequence[Rate]) -> None:
    """Have the dates evaluated again that these rates, set or deleted, may serve."""
    if rates:
        columns = ([getattr(rate, field) for rate in rates] for field in ("cube_id", "day", "base", "quote"))
        sql.run(_ARRIVALS, clock.now(), *columns)
