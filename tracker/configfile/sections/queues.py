"""A tracker's `queues`, with their `resolutions`."""

from tracker.catalog import Catalog
from tracker.configfile import values
from tracker.configfile.document import Node
from tracker.configfile.run import Run
from tracker.configfile.sections import parts
from tracker.configfile.sections.people import GROUP_LIST
from tracker.configfile.shapes import Entry, Key, Shape, plain, structured
from tracker.configfile.structured import Hooks
from tracker.models import Queue, Resolution, Tracker

RESOLUTION = Shape("resolution", plain(Resolution, *parts.DESCRIBED, "false_alarm"), ("name",), shorthand=True)


def _read_resolutions(node: Node) -> list[Entry]:
    # This list replaces what is stored, so emptying it has to be meant.
    if node.value is None:
        raise values.wrong(node, "a list, or [] for none")
    return RESOLUTION.read_list(node)


QUEUE = Shape(
    "queue",
    {
        **plain(Queue, *parts.DESCRIBED, "state", "status", "color", "text_style", "ttl"),
        "calendar": Key(values.optional_name),
        **structured(Queue, Hooks, "ttl_hooks"),
        **plain(Queue, "reopen"),
        "reopen_queue": Key(values.optional_name),
        "owner": parts.OWNER,
        "groups": GROUP_LIST,
        "resolutions": Key(_read_resolutions, []),
    },
    ("name",),
)


def apply_queues(run: Run, tracker: Tracker, entries: list[Entry]) -> dict[str, Queue]:
    """Returns all the tracker's queues, by name."""
    stored = list(tracker.queues.all())
    queues = {queue.name: queue for queue in stored}
    listed = [run.fill(queues.setdefault(entry.name, Queue(tracker=tracker)), entry) for entry in entries]
    parts.arrange(listed, stored)
    for queue, entry in zip(listed, entries, strict=True):
        parts.fill_owner(run, queue, entry)
        parts.fill_reference(queue, entry, "calendar", "calendar", run.calendars)
    run.change.save(*listed)
    for queue, entry in zip(listed, entries, strict=True):
        _apply_reopen_queue(run, queue, entry, queues)
        parts.apply_groups(run, queue, "use_queue", entry)
        if "resolutions" in entry.values:
            _apply_resolutions(run, queue, entry)
    return queues


def _apply_reopen_queue(run: Run, queue: Queue, entry: Entry, queues: dict[str, Queue]) -> None:
    no_longer_named = queue.reopen_queue_id and queue.reopen != Queue.Reopen.NAMED
    if "reopen_queue" in entry.values or no_longer_named:
        name = entry.values.get("reopen_queue")
        queue.reopen_queue = name.look_up("queue", queues) if name else None
        run.change.save(queue)


def _apply_resolutions(run: Run, queue: Queue, entry: Entry) -> None:
    stored = list(queue.resolutions.all())
    unlisted = {resolution.name: resolution for resolution in stored}
    listed = [run.fill(unlisted.pop(each.name, Resolution(queue=queue)), each) for each in entry.values["resolutions"]]
    for resolution in unlisted.values():
        run.attribute(resolution, Entry(RESOLUTION, {}, entry.places["resolutions"]))
    run.change.delete(*unlisted.values())
    parts.arrange(listed, [resolution for resolution in stored if resolution.name not in unlisted])
    run.change.save(*listed)


def stored_queue(queue: Queue, catalog: Catalog) -> Entry:
    return QUEUE.describe(
        queue,
        {
            "reopen_queue": queue.reopen_queue_id and catalog.queues[queue.reopen_queue_id].name,
            "calendar": queue.calendar_id and catalog.calendars[queue.calendar_id].name,
            "owner": parts.stored_owner(queue, catalog),
            "groups": parts.group_names(catalog.queue_groups.get(queue.pk), catalog),
            "resolutions": [RESOLUTION.describe(each) for each in catalog.resolutions_of[queue.pk]],
        },
    )
