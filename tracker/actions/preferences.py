from django.core.exceptions import ValidationError

from tracker.access import Access
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden, Invalid
from tracker.common.schedules import validate_zone
from tracker.models.preferences import Preference


def choose_zone(actor: Actor, name: str) -> None:
    """The zone in which the actor reads and types times. Without a name, it is the business zone."""
    access = Access(actor)
    access.require_write()
    if actor.user_id is None:
        raise Forbidden("Only a user has a time zone.")
    try:
        if name:
            validate_zone(name[:100])
    except ValidationError as error:
        raise Invalid(error.messages[0], code="unknown_time_zone") from None
    # Any write makes every process read the catalog again.
    if access.catalog.zones.get(actor.user_id) != name:
        Preference.objects.update_or_create(user_id=actor.user_id, defaults={"time_zone": name})
