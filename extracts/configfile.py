"""`trading_entities` and `extract_schedules`."""

from dataclasses import replace
from datetime import time

from extracts.actions import cubes
from extracts.actions.scheduling import save_schedule
from extracts.models import Schedule, TradingEntity
from extracts.models.entities import RIGHTS
from tracker.public.config import Entry, Grants, Key, Node, Run, Section, Shape, plain, values
from tracker.public.items import catalog

GRANTS = Grants(RIGHTS)


def _code(node: Node) -> str:
    return values.name(node).upper()


def _codes(node: Node) -> frozenset[values.Name]:
    """A list, or one text with commas, as a trigger has it."""
    parts = node.value.split(",") if isinstance(node.value, str) else None
    members = [Node(node.place, node.key, part) for part in parts] if parts else node.value
    if not isinstance(members, list):
        raise values.wrong(node, "a list of codes, like [BR, RG]")
    return values.names(Node(node.place, node.key, [Node(each.place, each.key, _code(each)) for each in members]))


def _optional_time(node: Node) -> time | None:
    return None if node.value in (None, "") else values.time_of_day(node)


ENTITY = Shape(
    "trading entity",
    {
        "code": Key(_code, "", "code", plain=True),
        **plain(TradingEntity, "name", "require_title"),
        **{
            name: replace(key, read=_optional_time)
            for name, key in plain(TradingEntity, "data_due", "extract_due").items()
        },
        "calendar": Key(values.optional_name, None, "calendar"),
        **plain(TradingEntity, "database", "credential", "contracts_view", "lots_view", "movements_view"),
        "grants": GRANTS.key,
    },
    ("code",),
)
SCHEDULE = Shape(
    "extract schedule",
    {
        **plain(Schedule, "name", "cron", "time_zone"),
        "entities": Key(_codes, frozenset(), "entities"),
        **plain(Schedule, "cut_off", "active"),
    },
    ("name",),
)


def _apply_entities(run: Run, entries: list[Entry]) -> None:
    stored = TradingEntity.objects.in_bulk(field_name="code")
    for entry in entries:
        entity = run.fill(stored.get(entry.name) or TradingEntity(), entry)
        if "calendar" in entry.values:
            name = entry.values["calendar"]
            entity.calendar = name and name.look_up("calendar", run.calendars)
        run.change.save(entity)
        GRANTS.apply(run, entity, entry)
        cubes.provide(run.change, entity)


def _stored_entities() -> list[Entry]:
    known = catalog.current()
    return [
        ENTITY.describe(
            each, {"calendar": each.calendar and each.calendar.name, "grants": GRANTS.stored(each.pk, known)}
        )
        for each in TradingEntity.objects.select_related("calendar")
    ]


def _apply_schedules(run: Run, entries: list[Entry]) -> None:
    stored, known = Schedule.objects.in_bulk(field_name="name"), TradingEntity.objects.in_bulk(field_name="code")
    for entry in entries:
        codes = entry.values.get("entities")
        for code in sorted(codes or ()):
            if code not in known:
                raise code.place.error(f"Unknown trading entity {code!r}. Declare it under trading_entities.")
        schedule = run.fill(stored.get(entry.name) or Schedule(), entry)
        save_schedule(run.change, schedule, None if codes is None else [known[code] for code in codes])


def _stored_schedules() -> list[Entry]:
    return [
        SCHEDULE.describe(each, {"entities": frozenset(entity.code for entity in each.entities.all())})
        for each in Schedule.objects.prefetch_related("entities")
    ]


SECTIONS = [
    Section("trading_entities", ENTITY.read_list, _apply_entities, _stored_entities),
    Section("extract_schedules", SCHEDULE.read_list, _apply_schedules, _stored_schedules),
]
