"""A tracker's `transitions`, and its `reopen`."""

from tracker.catalog import Catalog
from tracker.configfile import values
from tracker.configfile.document import Node
from tracker.configfile.run import Run
from tracker.configfile.sections import parts
from tracker.configfile.sections.people import GROUP_LIST
from tracker.configfile.shapes import Entry, Identity, Key, Shape, plain, structured
from tracker.configfile.structured import Hooks, Schema
from tracker.configfile.values import Name
from tracker.models import Queue, Tracker, Transition
from tracker.models.workflow import REOPEN

_RULES = {
    "groups": GROUP_LIST,
    **plain(Transition, "min_comment", "four_eyes", "assign_to_current_user"),
    "assign_to": Key(values.optional_name),
    **plain(Transition, "popup", "display_name", "description"),
    **structured(Transition, Schema, "form"),
    **structured(Transition, Hooks, "hooks", "notification_hooks"),
}
_ENDS = {"from": Key(Name.read, field="from_queue"), "to": Key(Name.read, field="to_queue")}

TRANSITION = Shape("transition", {**plain(Transition, "name"), **_ENDS, **_RULES}, ("name", "from"))
REOPENING = Shape("reopen", _RULES)


def read_reopen(node: Node) -> Entry | bool:
    if isinstance(node.value, dict):
        return REOPENING.read(node)
    if str(node.value).casefold() not in values.FLAGS:
        raise values.wrong(node, "true, false or a mapping, like {groups: [supervisors]}")
    return values.flag(node) and Entry(REOPENING, {}, node.place)


def apply_transitions(run: Run, tracker: Tracker, entries: list[Entry], queues: dict[str, Queue]) -> None:
    names = {queue.pk: name for name, queue in queues.items()}
    stored: dict[Identity, Transition] = {
        (each.name, names[each.from_queue_id]): each for each in tracker.transitions.all() if each.from_queue_id
    }
    listed: list[Transition] = []
    for entry in entries:
        transition = _find(entry, stored) or _new(tracker, entry)
        if transition in listed:
            raise entry.place.error(f"Duplicate transition {entry.name!r}.")
        for key, end in _ENDS.items():
            if key in entry.values:
                setattr(transition, end.field, entry.values[key].look_up("queue", queues))
        listed.append(run.fill(transition, entry))
    parts.arrange(listed, list(stored.values()))
    for transition, entry in zip(listed, entries, strict=True):
        _save(run, transition, entry)


def apply_reopen(run: Run, tracker: Tracker, entry: Entry | bool) -> None:
    stored = tracker.transitions.filter(name=REOPEN).first()
    if isinstance(entry, Entry):
        last = tracker.transitions.count()
        _save(run, run.fill(stored or Transition(tracker=tracker, name=REOPEN, position=last), entry), entry)
    elif stored:
        run.change.delete(stored)


def _find(entry: Entry, stored: dict[Identity, Transition]) -> Transition | None:
    """A transition is known by its name and the queue that it leaves, or by a name that only it has."""
    if "from" in entry.values:
        return stored.get(entry.identity)
    namesakes = [each for each in stored.values() if each.name == entry.name]
    return namesakes[0] if len(namesakes) == 1 else None


def _new(tracker: Tracker, entry: Entry) -> Transition:
    if entry.name == REOPEN:
        raise entry.place.error(f"{REOPEN} has no queues of its own. Declare it with the tracker's reopen key.")
    for key in _ENDS:
        if key not in entry.values:
            raise entry.place.error(f"The transition {entry.name!r} needs {key!r}, the name of a queue.")
    return Transition(tracker=tracker)


def _save(run: Run, transition: Transition, entry: Entry) -> None:
    parts.fill_reference(transition, entry, "assign_to", "user", run.users)
    run.change.save(transition)
    parts.apply_groups(run, transition, "use_transition", entry)


def stored_transition(transition: Transition, catalog: Catalog) -> Entry:
    people = {
        "groups": parts.group_names(catalog.transition_groups.get(transition.pk), catalog),
        "assign_to": transition.assign_to_id and catalog.people[transition.assign_to_id].name,
    }
    if not transition.from_queue_id or not transition.to_queue_id:
        return REOPENING.describe(transition, people)
    source, target = catalog.queues[transition.from_queue_id], catalog.queues[transition.to_queue_id]
    return TRANSITION.describe(transition, {"from": source.name, "to": target.name, **people})
