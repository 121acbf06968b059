from tracker import access
from tracker.actions.work import Deed, Work, working
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Invalid
from tracker.models import Item, Kind
from tracker.queries.rows import assignee_of


def assign(
    actor: Actor,
    item_id: int,
    *,
    user: str | None = None,
    group: str | None = None,
    version: int | None = None,
) -> Item:
    """Give an item to a user or a group that may work it. With neither, it becomes unassigned."""
    with working(actor, item_id, version) as work:
        assigning(user, group)(work)
    return work.item


def assigning(user: str | None = None, group: str | None = None) -> Deed:
    def deed(work: Work) -> None:
        work.require_open()
        if change := set_assignee(work, *_assignee(user, group, work.catalog, work.item.audience_id)):
            work.record(Kind.ASSIGNED, change, decisive=True)

    return deed


def _assignee(user: str | None, group: str | None, catalog: Catalog, audience_id: int) -> tuple[int | None, int | None]:
    if user is not None and group is not None:
        raise Invalid("Assign to a user or to a group, not both.")
    named_id = None if user is None else catalog.user_ids.get(user)
    user_id = named_id if named_id and access.assignable(catalog, named_id, audience_id) else None
    group_id = None if group is None else access.working_groups(catalog, audience_id).get(group)
    if (user is not None or group is not None) and not (user_id or group_id):
        named = f"group {group!r}" if user is None else f"user {user!r}"
        raise Invalid(f"There is no {named} that may work this item.", code="invalid_assignee")
    return user_id, group_id


def set_assignee(work: Work, user_id: int | None, group_id: int | None) -> dict[str, str | None]:
    """Returns what history should say of it, which is nothing if the assignee stays."""
    item = work.item
    if (item.assignee_user_id, item.assignee_group_id) == (user_id, group_id):
        return {}
    previous, _ = assignee_of(item, work.catalog)
    item.assignee_user_id, item.assignee_group_id = user_id, group_id
    assignee, assignee_type = assignee_of(item, work.catalog)
    return {"previous_assignee": previous, "assignee": assignee, "assignee_type": assignee_type}
