"""Saving, changing and deleting views."""

from django.contrib.auth.models import User
from django.db import transaction

from tracker.access import Access
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.models.views import SavedView
from tracker.queries import saved_views
from tracker.queries.views import ItemView

MOST_VIEWS = 100
MAX_NAME_LENGTH = 80
# It has to fit in the address of a request.
MAX_QUERY_LENGTH = 8000


@transaction.atomic
def save_view(actor: Actor, name: str, query: str, shared_with: str = "") -> SavedView:
    access = Access(actor)
    access.require_write()
    if actor.user_id is None:
        raise Forbidden("Only a user has views.")
    if _hold_views_of(actor.user_id) >= MOST_VIEWS:
        raise Conflict(f"You have {MOST_VIEWS} views, which is the most. Delete one first.", code="too_many_views")
    return _store(access, SavedView(owner_id=actor.user_id), name, query, shared_with)


@transaction.atomic
def change_view(
    actor: Actor, view_id: int, *, name: str | None = None, query: str | None = None, shared_with: str | None = None
) -> SavedView:
    """What is left out stays as it is. An empty `shared_with` makes the view private."""
    access = Access(actor)
    return _store(access, _to_change(access, view_id), name, query, shared_with)


@transaction.atomic
def delete_view(actor: Actor, view_id: int) -> None:
    _to_change(Access(actor), view_id).delete()


def _hold_views_of(user_id: int) -> int:
    """Makes changes to one user's views take turns, and says how many they have."""
    User.objects.select_for_update(no_key=True).get(pk=user_id)
    return SavedView.objects.filter(owner=user_id).count()


def _to_change(access: Access, view_id: int) -> SavedView:
    view = saved_views.one(access, view_id)
    access.require_write()
    if not saved_views.may_change(access, view):
        raise Forbidden("Only its owner may change this view. You can save a copy of your own.")
    _hold_views_of(view.owner_id)
    return saved_views.one(access, view_id)


def _store(access: Access, view: SavedView, name: str | None, query: str | None, shared_with: str | None) -> SavedView:
    if name is not None:
        view.name = _free_name(view, name)
    if query is not None:
        exactjson.check_text(query, "The query", MAX_QUERY_LENGTH)
        view.query = ItemView.read(query).query
        exactjson.check_text(view.query, "The query, encoded for an address,", MAX_QUERY_LENGTH)
    if shared_with is not None and shared_with != access.catalog.groups.get(view.shared_with_id or 0, ""):
        groups = saved_views.own_groups(access)
        if shared_with and shared_with not in groups:
            raise Invalid(
                f"You are not in a group {shared_with[:40]!r}, so you cannot share with it.", code="not_your_group"
            )
        view.shared_with_id = groups.get(shared_with)
    view.save()
    return view


def _free_name(view: SavedView, name: str) -> str:
    name = " ".join(name.split())
    exactjson.check_text(name, "A view's name", MAX_NAME_LENGTH)
    if not name:
        raise Invalid("A view needs a name.")
    if SavedView.objects.filter(owner=view.owner_id, name=name).exclude(pk=view.pk).exists():
        raise Conflict(f"There is already a view named {name!r}.", code="name_taken")
    return name
