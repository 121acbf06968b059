"""`trackers`."""

from collections.abc import Iterable

from tracker import catalog as catalogs
from tracker.catalog import Catalog
from tracker.configfile import values
from tracker.configfile.grants import Grants
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.sections import parts, queues, transitions
from tracker.configfile.shapes import Entry, Key, Shape, plain, structured
from tracker.configfile.structured import Hooks, Words
from tracker.models import Grant, Queue, Tracker
from tracker.models.workflow import Described

GRANTS = Grants({grant.name.lower(): grant.value for grant in Grant})
TRACKER = Shape(
    "tracker",
    {
        **plain(Tracker, *parts.DESCRIBED, "active"),
        **plain(Tracker, "reissues", "use_reissue_data", "persist_reissues", "require_create_role"),
        **plain(Tracker, "locking", "case"),
        "allowed_queues": Key(values.names, frozenset()),
        **structured(Tracker, Hooks, "new_item_hooks", "case_hooks"),
        **structured(Tracker, Words, "attachment_types"),
        **plain(Tracker, "max_attachment_mb", "alertmanager_sym_label"),
        **plain(Tracker, "alertmanager_resolved_transition", "alertmanager_resolved_resolution"),
        **plain(Tracker, "max_silence"),
        "silence_calendar": Key(values.optional_name),
        "owner": parts.OWNER,
        "grants": GRANTS.key,
        "queues": Key(queues.QUEUE.read_list, []),
        "transitions": Key(transitions.TRANSITION.read_list, []),
        "reopen": Key(transitions.read_reopen, False),
    },
    ("name",),
)


def _apply(run: Run, entries: list[Entry]) -> None:
    applied = [(_apply_tracker(run, entry), entry.values.get("allowed_queues")) for entry in entries]
    # Last, since they may be the queues of a tracker that is further down.
    known = {queue.full_name: queue for queue in Queue.objects.select_related("tracker")}
    for tracker, names in applied:
        if names is not None:
            run.change.allow_queues(tracker, [_allowed_queue(name, known) for name in sorted(names)])


def _apply_tracker(run: Run, entry: Entry) -> Tracker:
    given = entry.values
    tracker = run.fill(Tracker.objects.filter(name=entry.name).first() or Tracker(), entry)
    parts.fill_owner(run, tracker, entry)
    parts.fill_reference(tracker, entry, "silence_calendar", "calendar", run.calendars)
    run.change.save(tracker)
    GRANTS.apply(run, tracker, entry)
    by_name = queues.apply_queues(run, tracker, given.get("queues", []))
    transitions.apply_transitions(run, tracker, given.get("transitions", []), by_name)
    if "reopen" in given:
        transitions.apply_reopen(run, tracker, given["reopen"])
    return tracker


def _allowed_queue(name: values.Name, known: dict[str, Queue]) -> Queue:
    if "/" not in name:
        raise name.place.error(f"Name an allowed queue with its tracker, like {values.nearest(name, known)!r}.")
    return name.look_up("queue", known)


def _describe(tracker: Tracker, catalog: Catalog) -> Entry:
    paths = [transitions.stored_transition(each, catalog) for each in catalog.transitions_of[tracker.pk]]
    allowed = catalog.allowed_queues.get(tracker.pk, ())
    entry = TRACKER.describe(
        tracker,
        {
            "silence_calendar": tracker.silence_calendar_id and catalog.calendars[tracker.silence_calendar_id].name,
            "owner": parts.stored_owner(tracker, catalog),
            "allowed_queues": frozenset(catalog.queues[pk].full_name for pk in allowed),
            "grants": GRANTS.stored(tracker.pk, catalog),
            "queues": [queues.stored_queue(queue, catalog) for queue in catalog.queues_of[tracker.pk]],
            "transitions": [each for each in paths if each.shape is transitions.TRANSITION],
            "reopen": next((each for each in paths if each.shape is transitions.REOPENING), False),
        },
    )
    entry.preinstalled = bool(tracker.builtin)
    return entry


def _as_installed(tracker: Tracker, catalog: Catalog) -> bool:
    own = catalog.queues_of[tracker.pk]
    resolutions = (each for queue in own for each in catalog.resolutions_of[queue.pk])
    rows: Iterable[Described] = (tracker, *own, *catalog.transitions_of[tracker.pk], *resolutions)
    return bool(tracker.builtin) and all(row.modified_by == tracker.created_by for row in rows)


def _stored() -> list[Entry]:
    catalog = catalogs.current()
    return [_describe(tracker, catalog) for tracker in catalog.trackers.values()]


def _exported() -> list[Entry]:
    catalog = catalogs.current()
    return [_describe(each, catalog) for each in catalog.trackers.values() if not _as_installed(each, catalog)]


TRACKERS = Section("trackers", TRACKER.read_list, _apply, _stored, _exported)
