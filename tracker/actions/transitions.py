from typing import Any

from tracker.actions.assignment import set_assignee
from tracker.actions.comments import clean_comment, store_comment
from tracker.actions.moves import move
from tracker.actions.work import Work, working
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models import Item, Resolution
from tracker.models.workflow import REOPEN
from tracker.queries import history
from tracker.queries.paths import Path, paths_from


def make_transition(
    actor: Actor,
    item_id: int,
    name: str,
    *,
    comment: str = "",
    resolution: str | None = None,
    version: int | None = None,
) -> Item:
    """Move an item along the transition of that name, which may be Reopen."""
    with working(actor, item_id, version) as work:
        path = _path_named(work, name)
        if path.refusal:
            raise path.refusal
        chosen = _resolution_named(path, resolution)
        comment = clean_comment(comment)
        if len(comment) < path.transition.min_comment:
            raise Invalid(
                f"{name} needs a comment of at least {path.transition.min_comment} characters; "
                f"this one has {len(comment)}.",
                code="comment_too_short",
            )
        details: dict[str, Any] = {}
        if comment:
            details["comment_digest"] = store_comment(work, comment).digest
        if path.transition.assign_to_current_user and not actor.is_system:
            details |= set_assignee(work, actor.user_id, None)
        move(work, path.target, transition=path.transition, resolution=chosen, details=details)
    return work.item


def _path_named(work: Work, name: str) -> Path:
    item = work.item
    paths = paths_from(item, work.access)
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
        news = history.news_since(item, item.version - 1)
        raise Conflict(f"{name} does not lead out of {queue.name}. {news}".strip(), code="wrong_queue")
    names = ", ".join(path.transition.name for path in paths) or "none"
    raise Invalid(f"There is no transition {name!r}. From {queue.name} there are: {names}.", code="unknown_transition")


def _resolution_named(path: Path, name: str | None) -> Resolution | None:
    listed = {each.name: each for each in path.resolutions}
    if name in listed:
        return listed[name]
    if not listed and not name:
        return None
    if not listed:
        raise Invalid(f"{path.target.name} takes no resolution.", code="unknown_resolution")
    raise Invalid(
        f"{path.target.name} needs one of these resolutions: {', '.join(listed)}.",
        code="unknown_resolution" if name else "resolution_required",
    )
