"""The views that a user can choose from."""

from django.db.models import Q, QuerySet

from tracker.access import Access
from tracker.common.errors import NotFound
from tracker.models.views import SavedView

BUILT_IN = {
    "All open": "",
    "Mine": "assigned=me",
    "Unassigned": "assigned=nobody",
    "Overdue": "overdue=true",
    "Snoozed": "snoozed=true",
    "Awaiting my approval": "approval=me",
}


def of_reader(access: Access) -> QuerySet[SavedView]:
    """Their own, and those shared with one of their groups."""
    return SavedView.objects.filter(Q(owner__in=[access.actor.user_id]) | Q(shared_with__in=access.groups))


def within_reach(access: Access) -> QuerySet[SavedView]:
    """An administrator also reaches every shared view, since its owner may have left."""
    shared = SavedView.objects.filter(shared_with__isnull=False)
    return of_reader(access) | shared if access.unrestricted else of_reader(access)


def one(access: Access, view_id: int) -> SavedView:
    if view := within_reach(access).filter(pk=view_id).first():
        return view
    raise NotFound(f"There is no view {view_id} that you may see.")


def may_change(access: Access, view: SavedView) -> bool:
    return access.unrestricted or view.owner_id == access.actor.user_id


def own_groups(access: Access) -> dict[str, int]:
    """Those that the user may share a view with, by name."""
    return dict(sorted((access.catalog.groups[pk], pk) for pk in access.groups))


def address(view: SavedView) -> str:
    """It holds the whole view, so it also works for someone with whom the view is not shared."""
    return "&".join(filter(None, [view.query, f"view={view.pk}"]))


def sharing(view: SavedView, access: Access) -> str:
    """Who shares it with whom, if anyone does."""
    owner, group = access.catalog.people.get(view.owner_id), access.catalog.groups.get(view.shared_with_id or 0)
    return f"{owner.name} shares it with {group}" if owner and group else ""
