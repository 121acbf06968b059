"""Loading a file of facts, confirming it and withdrawing it."""

from datetime import date

from django.db import transaction
from django.db.models import Sum

from limits.actions import supply
from limits.cubes.facts import last_allowed_day
from limits.cubes.files import name_of
from limits.cubes.sent import Hints
from limits.cubes.storing import FIRST_DAY, Stored, store
from limits.members import fold, spelling
from limits.models import Arrival, Cube, CubeRight, Load, Part
from limits.models.cubes import FILE
from limits.queries.loads import load_numbered
from tracker.common import clock, exactjson, sql, storage
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid
from tracker.public.items import Access, catalog

MOST_NOTES = 50
MAX_REASON = 2000

# For each date of a load: the last load of the whole date, and the last of each slice after that.
_IN_FORCE = """
    UPDATE limits_part SET in_force = true WHERE id IN (
        SELECT DISTINCT ON (day, slice) id FROM (
            SELECT p.*, max(p.load_id) FILTER (WHERE p.slice = '') OVER (PARTITION BY p.day) AS whole
            FROM limits_part p JOIN limits_load l ON l.id = p.load_id
            WHERE p.cube_id = %s AND p.day = ANY(%s) AND l.state = 'loaded'
        ) loaded
        WHERE load_id >= coalesce(whole, 0) ORDER BY day, slice, load_id DESC
    )
"""


class NeedsConfirmation(Conflict):
    code = "needs_confirmation"

    def __init__(self, load: Load) -> None:
        advice = f"If the file is right, confirm load {load.pk}, or send it again with confirm=true."
        super().__init__(f"{load.doubt} Nothing has changed. {advice}")
        self.load = load


def require_loading(access: Access, cube: Cube) -> None:
    access.require(CubeRight.LOAD, cube.pk, f"load the facts of {cube}")
    if cube.source != FILE:
        raise Conflict(f"The facts of {cube} come from {cube.source}, so it takes no files.", code="not_a_file_cube")


def load_facts(
    actor: Actor,
    cube: Cube,
    data: bytes,
    *,
    as_of: date | None = None,
    slice: str = "",
    confirm: bool = False,
    file_name: str = "",
    hints: Hints | None = None,
) -> Load:
    """Replace the file's dates, or one slice of them. A load in doubt is kept, and NeedsConfirmation is raised."""
    require_loading(Access(actor), cube)
    _check_date(cube, as_of)
    exactjson.check_text(file_name, "The file's name")
    load = Load(cube=cube, slice=_slice_name(cube, slice), file_name=file_name[:255], sent_by=actor.name)
    sheet, mark, order = hints or Hints()
    # Reading takes long, and so comes before any lock.
    stored = store(cube, data, as_of, Hints(sheet, mark or cube.decimal_mark or None, order or cube.date_order or None))
    if as_of and [each.day for each in stored.dates] != [as_of]:
        stored.notes.insert(0, f"The dates come from the column {cube.date_column}, and not from as_of.")
    with transaction.atomic():
        try:
            _hold(actor, cube)
            _record(load, stored)
            if confirm or not load.doubt:
                _take(actor, load)
        except Exception:
            storage.files().delete(name_of(stored.id))
            raise
    if load.state == Load.State.WAITING:
        raise NeedsConfirmation(load)
    return load


@transaction.atomic
def confirm_load(actor: Actor, cube: Cube, load_id: int) -> Load:
    load = load_numbered(_hold(actor, cube), cube, load_id)
    if load.state != Load.State.WAITING:
        raise Conflict(f"{load} is {load.state}, and not waiting for confirmation.", code="not_waiting")
    _take(actor, load)
    return load


@transaction.atomic
def withdraw_load(actor: Actor, cube: Cube, load_id: int, reason: str) -> Load:
    """What the load replaced comes back. One that is still waiting is dropped."""
    load = load_numbered(_hold(actor, cube), cube, load_id)
    exactjson.check_text(reason, "The reason")
    if not 0 < len(reason.strip()) <= MAX_REASON:
        raise Invalid(f"Give a reason of at most {MAX_REASON:,} characters.", code="reason_required")
    if load.state not in (Load.State.LOADED, Load.State.WAITING):
        raise Conflict(f"{load} is already {load.state}.", code="already_withdrawn")
    load.state = Load.State.WITHDRAWN if load.state == Load.State.LOADED else Load.State.DROPPED
    load.withdrawn_by, load.withdrawn_at, load.reason = actor.name, clock.now(), reason.strip()
    load.save()
    if load.state == Load.State.WITHDRAWN:
        _settle(load, Arrival.Cause.WITHDRAWAL)
    return load


def _hold(actor: Actor, cube: Cube) -> Access:
    access = Access(actor, catalog.hold())
    require_loading(access, cube)
    supply.hold(cube)
    return access


def _check_date(cube: Cube, as_of: date | None) -> None:
    if as_of is None and not cube.date_column:
        raise Invalid("Give as_of, the date of these facts, like 2027-01-29.", code="date_required")
    if as_of and as_of > last_allowed_day():
        raise Invalid(f"{as_of} is more than a day ahead.", code="future_date")
    if as_of and as_of < FIRST_DAY:
        raise Invalid(f"{as_of} is before {FIRST_DAY.year}.", code="not_a_date")


def _slice_name(cube: Cube, name: str) -> str:
    exactjson.check_text(name, "The slice")
    if not name.strip():
        return ""
    if len(name) > 100:
        raise Invalid("A slice's name has at most 100 characters.", code="unknown_slice")
    if cube.slice_names and fold(name) not in map(fold, cube.slice_names):
        raise Invalid(f"There is no slice {name!r}. There are: {', '.join(cube.slice_names)}.", code="unknown_slice")
    return spelling(name)


def _record(load: Load, stored: Stored) -> None:
    """As waiting."""
    days, key = [each.day for each in stored.dates], load.slice and fold(load.slice)
    load.state, load.sent_at, load.stored_as = Load.State.WAITING, clock.now(), stored.id
    load.texts, load.numbers, load.notes = stored.texts, stored.numbers, stored.notes[:MOST_NOTES]
    if (more := len(stored.notes) - MOST_NOTES) > 0:
        load.notes.append(f"There were {more:,} more such notes.")
    load.rows, load.dates = sum(each.rows for each in stored.dates), len(days)
    load.first_day, load.last_day, load.doubt = days[0], days[-1], _doubt(load.cube, key, stored)
    # Confirming one of these later would put older facts over newer.
    sql.run(
        "UPDATE limits_load l SET state = 'dropped', reason = 'A later file took its place.' "
        "WHERE cube_id = %s AND state = 'waiting' AND EXISTS (SELECT FROM limits_part "
        "WHERE load_id = l.id AND day = ANY(%s) AND (slice = '' OR %s IN ('', slice)))",
        *(load.cube_id, days, key),
    )
    load.save()
    sql.copy(
        "limits_part (load_id, cube_id, day, slice, rows, digest, in_force)",
        ((load.pk, load.cube_id, each.day, key, each.rows, each.digest, False) for each in stored.dates),
    )


def _doubt(cube: Cube, key: str, stored: Stored) -> str:
    sizes = {each.day: each.rows for each in stored.dates}
    in_force = Part.objects.filter(cube=cube, in_force=True, day__range=(min(sizes), max(sizes))).order_by("-day")
    replaced = in_force.filter(slice=key) if key else in_force
    held = dict(replaced.values_list("day").annotate(Sum("rows")))
    for day, rows in held.items():
        if day in sizes and sizes[day] * 2 < rows:
            return f"For {day} the file has under half as many rows as it would replace: {sizes[day]:,} of {rows:,}."
    for day in in_force.filter(slice="").values_list("day", flat=True) if key else ():
        if day in sizes and day not in held:
            return f"{day} was loaded whole, so this slice would be added to those facts and replace none."
    return ""


def _take(actor: Actor, load: Load) -> None:
    load.state, load.loaded_at, load.confirmed_by = Load.State.LOADED, clock.now(), actor.name if load.doubt else ""
    load.save()
    _settle(load, Arrival.Cause.FACTS)


def _settle(load: Load, cause: str) -> None:
    """Work out anew which parts are in force on the load's dates."""
    where = load.cube_id, [*load.parts.values_list("day", flat=True)]
    sql.run("UPDATE limits_part SET in_force = false WHERE cube_id = %s AND day = ANY(%s) AND in_force", *where)
    sql.run(_IN_FORCE, *where)
    supply.take_stock(load.cube, cause)
