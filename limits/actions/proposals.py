"""Proposing a limit or a change to one, and what its approval does."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db import transaction

from limits import drafting
from limits.actions.versions import Revision, store
from limits.models import Cube, CubeRight, Limit, Proposal
from limits.models.limits import PROPOSALS
from limits.queries import limits, proposals
from limits.queries.cubes import known_cube
from limits.queries.fitting import Namesakes, check_fit
from limits.terms import Terms
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.public import Item, notify
from tracker.public.items import Access, Draft, Move, catalog, open_items, reporting_hook_faults

MAX_REASON = 2000

Kind = Proposal.Kind


class Wish(NamedTuple):
    """A change that is yet to be proposed. It is drafted by `wish`."""

    kind: str
    cube: Cube
    limit: Limit | None
    before: Terms | None
    after: Terms
    reason: str

    @property
    def key(self) -> tuple[int, int | None, Terms | None, Terms]:
        return self.cube.pk, self.limit.pk if self.limit else None, self.before, self.after


@reporting_hook_faults
@transaction.atomic
def propose_limit(actor: Actor, server: str, cube: str, written: Mapping[str, Any], reason: str = "") -> Proposal:
    access = Access(actor, catalog.hold())
    return _propose(access, Kind.CREATE, known_cube(access, server, cube), None, written, reason)


@reporting_hook_faults
@transaction.atomic
def propose_change(
    actor: Actor, limit_id: int, kind: str, written: Mapping[str, Any], reason: str = "", version: int | None = None
) -> Proposal:
    """A change, retirement or temporary increase. `version` is the one that the actor was looking at."""
    access = Access(actor, catalog.hold())
    limit = limits.one(access, limit_id)
    if version not in (None, limit.version):
        raise Conflict(f"{limit.name} is at version {limit.version}, not {version}. Look at it again.", code="stale")
    return _propose(access, kind, limit.cube, limit, written, reason)


def _propose(
    access: Access, kind: str, cube: Cube, limit: Limit | None, written: Mapping[str, Any], reason: str
) -> Proposal:
    require_proposer(access, cube)
    wished = wish(kind, cube, limit, drafting.read(written), reason)
    if wished.after == wished.before:
        raise Invalid(f"This would leave {wished.after.name} as it is.", code="no_change")
    Namesakes([cube.pk], [wished.after.name]).refuse_overlap(cube.pk, wished.after, limit)
    if item_id := already_proposed(access, [wished]).get(wished.key):
        raise Conflict(f"The same is already waiting for approval, as #{item_id}.", code="already_proposed")
    return open_proposals(access, [wished])[0]


def require_proposer(access: Access, cube: Cube) -> None:
    access.require(CubeRight.WORK, cube.pk, f"propose limits on {cube}")


def wish(kind: str, cube: Cube, limit: Limit | None, said: drafting.Said, reason: str) -> Wish:
    before = limit.terms if limit else None
    if before and before.retired:
        raise Conflict(f"{before.name} is retired. Propose a new limit.", code="limit_retired")
    if before and kind == Kind.RETIRE:
        after = replace(before, retired=True)
    else:
        after = drafting.increased(before, said) if before and kind == Kind.INCREASE else drafting.draft(said, before)
        check_fit(cube, after)
    return Wish(kind, cube, limit, before, after, drafting.read_text("reason", reason, MAX_REASON, lines=True))


def already_proposed(access: Access, wishes: Sequence[Wish]) -> dict[Any, int]:
    """The items of pending proposals on these wishes' limits, by what would be their `Wish.key`."""
    waiting = proposals.pending(access).filter(
        cube__in={each.cube.pk for each in wishes}, after__name__in=list({each.after.name for each in wishes})
    )
    return {(each.cube_id, each.limit_id, each.terms_before, each.terms_after): each.item_id for each in waiting}


def open_proposals(access: Access, wishes: Sequence[Wish]) -> list[Proposal]:
    """The caller has authorised and checked them."""
    actor = access.actor
    made = [
        Proposal(
            cube=each.cube,
            limit=each.limit,
            kind=each.kind,
            before=each.before.as_data() if each.before else None,
            after=each.after.as_data(),
            reason=each.reason,
            proposed_by=actor.name,
        )
        for each in wishes
    ]
    items = Item.objects.in_bulk(ids := open_items(actor, PROPOSALS, [_item_of(each) for each in made]))
    by_cube: dict[int, list[Proposal]] = {}
    for proposal, item_id in zip(made, ids, strict=True):
        proposal.item = items[item_id]
        by_cube.setdefault(proposal.cube_id, []).append(proposal)
    Proposal.objects.bulk_create(made, batch_size=1000)
    for first, *more in by_cube.values():
        text = f"{actor.name} asks for approval" + (f" of this and {len(more):,} more." if more else ".")
        notify(first.item, text, users=proposals.approvers(access, first.cube_id, actor.user_id))
    return made


def _item_of(proposal: Proposal) -> Draft:
    """Its payload puts what was asked for into the item's own history."""
    name, before = proposal.after["name"], proposal.before or {}
    changed = [key for key, value in proposal.after.items() if value != before.get(key) and (value or before)]
    payload = {"before": {key: before[key] for key in changed}} if before else {}
    payload["after"] = {key: proposal.after[key] for key in changed}
    summary = f"{proposal.get_kind_display()}: {name} on {proposal.cube}"
    return Draft(
        proposal.cube_id, summary, name, payload=payload | ({"reason": proposal.reason} if proposal.reason else {})
    )


def guard(move: Move) -> None:
    access, item = move.access, move.item
    own = item.created_by_id == access.actor.user_id
    if move.target.role == proposals.WITHDRAWN:
        if not own and not access.unrestricted:
            raise Forbidden("Only its proposer withdraws a proposal. An approver can reject it.")
        return
    access.require(CubeRight.APPROVE, item.audience_id, "approve or reject this cube's limits")
    if move.target.role == proposals.APPROVED:
        # The transition's four-eyes setting says the same, but this must not rest on a stored row.
        if own or access.actor.is_system:
            raise Forbidden("A limit needs the approval of a second person.", code="four_eyes")
        proposal = proposals.of_item(item)
        proposals.check_current(proposal, proposal.limit)


def decided(move: Move) -> None:
    proposal = proposals.of_item(move.item)
    if move.target.role == proposals.APPROVED:
        limit = limits.one(move.access, proposal.limit_id, lock=True) if proposal.limit_id else None
        proposals.check_current(proposal, limit)
        revision = Revision(limit or Limit(cube=proposal.cube), proposal.terms_after, proposal.kind, proposal)
        store(move.access.actor, [revision])
    proposer = move.access.catalog.people.get(move.item.created_by_id or 0)
    if proposer and move.item.created_by_id != move.access.actor.user_id:
        notify(move.item, f"{move.access.actor.name} has {move.target.role} your proposal.", users=[proposer.name])
