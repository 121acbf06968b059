"""What ends when someone signs out or is deactivated, and handing on what they held."""

from collections.abc import Collection
from typing import NamedTuple

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction

from tracker import catalog
from tracker.access import Access, assignable, working_groups
from tracker.actions.assignment import set_assignee
from tracker.actions.locks import release_held
from tracker.actions.work import MOST_TOGETHER, holding
from tracker.common import clock
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.models import Kind, Token
from tracker.queries import locks
from tracker.queries.accounts import held_items, user_named


class Handover(NamedTuple):
    reassigned: int
    skipped: int
    """Those that the heir may not work, or that someone has locked."""


def end_sessions(user_ids: Collection[int], *, keep: str | None = None) -> None:
    """Their sockets close with them."""
    wanted = {str(each) for each in user_ids}
    live = Session.objects.filter(expire_date__gt=clock.now()).exclude(pk=keep)
    ended = [each.pk for each in live.iterator() if each.get_decoded().get(SESSION_KEY) in wanted]
    Session.objects.filter(pk__in=ended).delete()


def prune_sessions() -> None:
    Session.objects.filter(expire_date__lt=clock.now()).delete()


@transaction.atomic
def end_access(user_ids: Collection[int]) -> None:
    """Part of the change that deactivates these users. Making them active again brings nothing back."""
    Token.objects.filter(user__in=user_ids).delete()
    end_sessions(user_ids)
    release_held(Actor.system("locks"), user_ids)


def hand_over(actor: Actor, username: str, *, user: str | None = None, group: str | None = None) -> Handover:
    """Give someone's open items to a user, a group or nobody. Each thousand is a transaction, so it can be repeated."""
    access = Access(actor)
    access.require_administrator()
    holder = user_named(username).pk
    user_id, group_id = _heir(access.catalog, user, group)
    if user_id == holder:
        raise Invalid(f"{username} holds these items already.", code="invalid_assignee")
    ids = list(held_items(access, holder).order_by("pk").values_list("pk", flat=True))
    reassigned = 0
    for start in range(0, len(ids), MOST_TOGETHER):
        with holding(actor, ids[start : start + MOST_TOGETHER]) as works:
            for work in works.values():
                item, known = work.item, work.catalog
                if (
                    item.is_open
                    and item.assignee_user_id == holder
                    and not locks.rival(item, work.access)
                    and (user_id is None or assignable(known, user_id, item.audience_id))
                    and (group is None or group in working_groups(known, item.audience_id))
                ):
                    work.record(Kind.ASSIGNED, set_assignee(work, user_id, group_id), decisive=True)
                    reassigned += 1
    return Handover(reassigned, len(ids) - reassigned)


def _heir(known: catalog.Catalog, user: str | None, group: str | None) -> tuple[int | None, int | None]:
    if user is not None and group is not None:
        raise Invalid("Assign to a user or to a group, not both.")
    user_id = next((pk for pk, each in known.people.items() if each.name == user and each.takes_items), None)
    group_id = next((pk for pk, name in known.groups.items() if name == group), None)
    if (user is not None or group is not None) and not (user_id or group_id):
        raise Invalid(f"There is nobody called {user or group!r} who can take items.", code="invalid_assignee")
    return user_id, group_id
