"""`dcr`: settings, routing and grants."""

from dataclasses import replace
from typing import Any

from dcr.actions.configuring import save_settings
from dcr.models import Permit, Route, Settings
from dcr.models.settings import ANY
from tracker.public.config import Entry, Grants, Key, Node, Run, Section, Shape, plain, values
from tracker.public.items import catalog


def _names(node: Node) -> dict[str, str]:
    if not isinstance(node.value, dict):
        raise values.wrong(node, "a mapping from our names to theirs, or {} for none")
    return {ours: values.name(theirs) for ours, theirs in node.value.items()}


def _prefixed(prefix: str, *names: str, mappings: tuple[str, ...]) -> dict[str, Key]:
    keys = plain(Settings, **{name: f"{prefix}_{name}" for name in (*names, *mappings)})
    return keys | {name: replace(keys[name], read=_names) for name in mappings}


def _code(node: Node) -> str:
    return Route.spelled(values.name(node))


GRANTS = Grants({"view": Permit.VIEW, "work": Permit.WORK, "events": Permit.EVENTS})
HUB = Shape(
    "hub", _prefixed("hub", "kind", "url", "token_url", "client_id", "credential", "timeout", mappings=("sources",))
)
VENDOR = Shape(
    "vendor",
    {
        **_prefixed("vendor", "url", "credential", "timeout", mappings=("fields", "attributes")),
        "covers": Key(values.names, Settings().covered, "covers"),
        **plain(Settings, "poll_every", "poll_at_least_every", "batch_size"),
    },
)
ROUTE = Shape(
    "route",
    {
        "country": Key(_code, None, "country", plain=True),
        "type": Key(_code, ANY, "type", plain=True),
        "to": replace(plain(Route, "to")["to"], default=None),
    },
    ("country", "type"),
)


def _routes(node: Node) -> list[Entry]:
    entries: dict[Any, Entry] = {}
    for entry in ROUTE.read_list(node):
        entry.values.setdefault("type", ANY)
        entry.places.setdefault("type", entry.place)
        if "to" not in entry.values:
            raise entry.place.error("This route needs a to: vendor or stewards.")
        if entries.setdefault(entry.identity, entry) is not entry:
            raise entry.place.error(f"Duplicate route {entry.name!r}.")
    return list(entries.values())


DCR = Shape(
    "dcr section",
    {
        "grants": GRANTS.key,
        **plain(Settings, "wait_for_ok_ov_before_accept"),
        "hub": Key(HUB.read, {}),
        "vendor": Key(VENDOR.read, {}),
        "routing": Key(_routes, []),
    },
)


def _apply(run: Run, entry: Entry) -> None:
    settings = Settings.current()
    entry.fill(settings)
    # One row is filled from three mappings, and a failed check should name the line of its own key.
    keys, places = dict(DCR.keys), dict(entry.places)
    for name in {"hub", "vendor"} & entry.values.keys():
        part = entry.values[name]
        part.fill(settings)
        keys |= {key.field: key for key in part.shape.keys.values()}
        places |= {key.field: part.place_of(key.field) for key in part.shape.keys.values()}
        if part.values.get("covers", settings.covered) != settings.covered:
            settings.covers = ", ".join(sorted(part.values["covers"]))
    run.attribute(settings, Entry(Shape(DCR.noun, keys), {}, entry.place, places))
    save_settings(run.change, settings)
    GRANTS.apply(run, settings, entry)

    if "routing" in entry.values:
        stored = {(route.country, route.type): route for route in Route.objects.all()}
        listed = [run.fill(stored.pop(each.identity, Route()), each) for each in entry.values["routing"]]
        run.change.delete(*stored.values())
        run.change.save(*listed)


def _stored() -> Entry:
    settings = Settings.current()
    return DCR.describe(
        settings,
        {
            "grants": GRANTS.stored(settings.pk, catalog.current()),
            "hub": HUB.describe(settings),
            "vendor": VENDOR.describe(settings, {"covers": settings.covered}),
            "routing": [ROUTE.describe(route) for route in Route.objects.all()],
        },
    )


def _exported() -> Entry | list[Entry]:
    return _stored() if Settings.objects.exists() or Route.objects.exists() else []


SECTION = Section("dcr", DCR.read, _apply, _stored, _exported)
