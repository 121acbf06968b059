"""Who may read and do what. One audience covers every request, event and profile."""

from dcr.models import Permit, Settings
from tracker.common.errors import Forbidden, NotFound
from tracker.public.items import Access


def holds(access: Access, permit: Permit) -> bool:
    return access.unrestricted or any(access.holds(permit, pk) for pk in access.catalog.audiences_of[Settings])


def sees(access: Access) -> bool:
    return access.unrestricted or bool(access.visible(Settings))


def works(access: Access) -> bool:
    return not access.read_only and holds(access, Permit.WORK)


def require_view(access: Access, what: str = "such page") -> None:
    """`what` ends the sentence "There is no"."""
    if not sees(access):
        raise NotFound(f"There is no {what} that you may see.")


def require(access: Access, permit: Permit, deed: str) -> None:
    """`deed` ends the sentence "You may not"."""
    access.require_write()
    if not holds(access, permit):
        raise Forbidden(f"You may not {deed}.")


def require_work(access: Access, deed: str) -> None:
    require(access, Permit.WORK, deed)
