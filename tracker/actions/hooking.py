"""Running the hooks that a tracker, queue or transition names, once the change that causes them is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS

from tracker import hooks
from tracker.actions import hook_faults, memory
from tracker.actions.hook_faults import Fault, HookFailed
from tracker.actions.outbox import enqueue, handler
from tracker.catalog import Catalog
from tracker.common import exactjson, sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.hooks import Event, Point, Veto
from tracker.models import Comment, Item

MAX_DEPTH = 8

_ITEM_COLUMNS = [field.attname for field in Item._meta.concrete_fields]
_READ_ITEM = f"SELECT {', '.join(_ITEM_COLUMNS)} FROM tracker_item WHERE id = %s"


class Vetoed(Conflict):
    """Not a Veto itself, so that a hook does not veto its own event merely by calling an action that is vetoed."""

    code = "vetoed"


class _Chain(NamedTuple):
    """Hooks whose actions cause further hooks."""

    depth: int
    person_id: int | None


_chain: ContextVar[_Chain | None] = ContextVar("hook_chain", default=None)


def inside_hook() -> bool:
    return _chain.get() is not None


def person_behind(actor: Actor) -> int | None:
    """The actor's user, or else whoever set off by hand the hook that is acting."""
    chain = _chain.get()
    return actor.user_id or (chain.person_id if chain else None)


class Occasion:
    """Something that has happened to an item. `facts` are fields of Event, as JSON."""

    def __init__(
        self, actor: Actor, tracker: str, item_id: int, *, by_alert: bool = False, comment: str = "", **facts: Any
    ) -> None:
        self.actor, self.tracker, self.item_id, self.facts = actor, tracker, item_id, facts
        # A comment can be deleted, so the outbox keeps only its `comment_seq`.
        self._comment = comment
        outer = _chain.get() or _Chain(0, None)
        self._chain = _Chain(outer.depth + 1, outer.person_id if by_alert else person_behind(actor))
        self.faults: list[Fault] = []

    def require(self, point: Point, configured: str) -> None:
        """Run hooks that the action must not go on without. It needs `hook_faults.reporting` around it."""
        for entry in _entries(configured):
            if fault := self._run(point, entry):
                raise HookFailed(fault)

    def attempt(self, point: Point, configured: str) -> None:
        """Run hooks, of which a failing one is undone and skipped. The caller reports `faults`."""
        for entry in _entries(configured):
            if fault := self._run(point, entry):
                self.faults.append(fault._replace(item=self.item_id))

    def _run(self, point: Point, entry: dict[str, Any]) -> Fault | None:
        try:
            if self._chain.depth > MAX_DEPTH:
                raise Conflict(f"Hooks have set each other off {MAX_DEPTH} times in a row, ending at {entry['name']}.")
            hook, options = hooks.resolve(point, entry)
            if hook.after_commit:
                self._leave_for_later(point, entry)
                return None
            with memory.savepoint(), _within(self._chain):
                event = _event(point, hook.name, self.actor, self.item_id, self._comment, **self.facts)
                hook.function(event, **options)
        except Veto as veto:
            raise Vetoed(hook_faults.storable(str(veto)) or f"The hook {entry['name']} does not allow this.") from None
        except Exception as error:
            # No fault of the hook's, so it is neither skipped nor reported.
            if sql.is_contention(error):
                raise
            return Fault(entry["name"], point.value, self.tracker, hook_faults.cause_of(error))
        return None

    def _leave_for_later(self, point: Point, entry: dict[str, Any]) -> None:
        payload = {
            "point": point.value,
            "entry": entry,
            "actor": [self.actor.name, self.actor.user_id],
            "item": self.item_id,
            "facts": self.facts,
            "chain": list(self._chain),
        }
        enqueue("hook", payload, item_id=self.item_id, label=f"the hook {entry['name']}")


@handler("hook")
def _run_after_commit(payload: dict[str, Any]) -> None:
    point = Point(payload["point"])
    hook, options = hooks.resolve(point, payload["entry"])
    item_id, facts = payload["item"], payload["facts"]
    comment = Comment.objects.filter(item=item_id, seq=facts.get("comment_seq") or 0).first()
    with _within(_Chain(*payload["chain"])):
        event = _event(point, hook.name, Actor(*payload["actor"]), item_id, comment.text if comment else "", **facts)
        hook.function(event, **options)


def item_created(actor: Actor, catalog: Catalog, item: Item, linked: list[Item]) -> None:
    """For an item made by hand. Put `@hook_faults.reporting` on the action, outside its transaction."""
    tracker = catalog.trackers[item.tracker_id]
    queue = catalog.queues[item.queue_id]
    occasion = Occasion(actor, tracker.name, item.pk, to_queue=queue.name, linked=[each.pk for each in linked])
    if linked:
        occasion.require(hooks.CASE, tracker.case_hooks)
    occasion.require(hooks.NEW_ITEM, tracker.new_item_hooks)


def _entries(configured: str) -> list[dict[str, Any]]:
    return exactjson.loads(configured) if configured else []


@contextmanager
def _within(chain: _Chain) -> Iterator[None]:
    outer = _chain.set(chain)
    try:
        yield
    finally:
        _chain.reset(outer)


def _event(point: Point, name: str, actor: Actor, item_id: int, comment: str, **facts: Any) -> Event:
    """Read afresh for each hook, since the one before may have changed the item."""
    facts.pop("comment_seq", None)
    if form := facts.get("form"):
        # All the items of a bulk job share it.
        facts["form"] = deepcopy(form)
    if linked := facts.get("linked"):
        facts["linked"] = list(Item.objects.filter(pk__in=linked).order_by("pk"))
    system = Actor.system(f"hook:{name}")
    return Event(point=point, item=_item(item_id), actor=actor, system=system, comment=comment, **facts)


def _item(item_id: int) -> Item:
    if (work := memory.held()) and work.item.pk == item_id:
        return memory.copy_of(work)
    # The ORM takes longer to write this query than most hooks take to run.
    return Item.from_db(DEFAULT_DB_ALIAS, _ITEM_COLUMNS, sql.run(_READ_ITEM, item_id)[0])
