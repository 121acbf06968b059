from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from typing import Any

from django.db import transaction

from tracker import catalog, forms
from tracker.access import Access, assignable
from tracker.actions import hook_faults, hooking
from tracker.actions.assignment import set_assignee
from tracker.actions.comments import clean_comment
from tracker.actions.moves import move
from tracker.actions.upkeep import add_words
from tracker.actions.work import Deed, Work, working
from tracker.common import exactjson, words
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models import Item, Transition
from tracker.models.workflow import REOPEN
from tracker.queries import links
from tracker.queries.paths import Path, paths_from
from tracker.queries.resolutions import resolution_named


@hook_faults.reporting
def make_transition(
    actor: Actor,
    item_id: int,
    name: str,
    *,
    comment: str = "",
    resolution: str | None = None,
    form: dict[str, Any] | None = None,
    version: int | None = None,
) -> Item:
    """Move an item along the transition of that name, which may be Reopen."""
    with after_older_links(actor, item_id, name), working(actor, item_id, version) as work:
        transitioning(name, comment=comment, resolution=resolution, form=form)(work)
    return work.item


def transitioning(
    name: str, *, comment: str = "", resolution: str | None = None, form: dict[str, Any] | None = None
) -> Deed:
    cleaned, filled_in = cache(partial(clean_comment, comment)), cache(partial(_filled_in, form))

    def deed(work: Work) -> None:
        path = _path_named(work, name)
        if path.refusal:
            raise path.refusal
        chosen = resolution_named(path.target, path.resolutions, resolution)
        text = cleaned()
        if len(text) < path.transition.min_comment:
            raise Invalid(
                f"{name} needs a comment of at least {path.transition.min_comment} characters; "
                f"this one has {len(text)}.",
                code="comment_too_short",
            )
        details = filled_in(path.transition) | _reassign(work, path.transition)
        if "form" in details:
            work.gather(add_words, (work.item.pk, words.apart(exactjson.leaves(details["form"]))))
        move(work, path.target, transition=path.transition, resolution=chosen, comment=text, details=details)

    return deed


@contextmanager
def after_older_links(actor: Actor, item_id: int, name: str) -> Iterator[None]:
    """A person's transition may progress linked items from a hook, when it is too late to lock them in order."""
    transitions = chain.from_iterable(catalog.unsafe_last_seen().transitions_of.values())
    if actor.is_system or hooking.inside_hook() or not any(each.hooks for each in transitions if each.name == name):
        yield
        return
    with transaction.atomic():
        access = Access(actor, catalog.hold())
        linked = links.of_item(access, access.item(item_id))
        access.each_item({each.other.pk for each in linked if each.other.pk < item_id}, lock=True)
        yield


def _path_named(work: Work, name: str) -> Path:
    item = work.item
    paths = paths_from(item, work.access, by_hook=hooking.inside_hook())
    for path in paths:
        if path.transition.name == name:
            return path
    queue = work.catalog.queues[item.queue_id]
    declared = any(each.name == name for each in work.catalog.transitions_of[item.tracker_id])
    if name == REOPEN and queue.is_final:
        if queue.reopen == queue.Reopen.NEVER:
            raise Conflict(f"Items in {queue.name} are never reopened.", code="reopen_never")
        raise Forbidden("This tracker's items are not reopened by hand.", code="reopen_disabled")
    if declared or name == REOPEN:
        news = work.news_since(item.version - 1)
        raise Conflict(f"{name} does not lead out of {queue.name}. {news}".strip(), code="wrong_queue")
    names = ", ".join(path.transition.name for path in paths) or "none"
    raise Invalid(f"There is no transition {name!r}. From {queue.name} there are: {names}.", code="unknown_transition")


def _filled_in(form: dict[str, Any] | None, transition: Transition) -> dict[str, Any]:
    """Returns what history should say of the form."""
    schema = forms.schema_in(transition.form)
    if schema is None:
        if form:
            raise Invalid(f"{transition.name} has no form.", code="invalid_form")
        return {}
    return {"form": forms.validate(schema, {} if form is None else form)}


def _reassign(work: Work, transition: Transition) -> dict[str, Any]:
    """Returns what history should say of the assignee."""
    if user_id := transition.assign_to_id:
        if not assignable(work.catalog, user_id, work.item.audience_id):
            raise Conflict(
                f"{transition.name} assigns to {work.catalog.people[user_id].name}, who may not work this item.",
                code="invalid_assignee",
            )
        return set_assignee(work, user_id, None)
    maker = work.actor.user_id
    if transition.assign_to_current_user and maker and work.catalog.people[maker].takes_items:
        return set_assignee(work, maker, None)
    return {}
