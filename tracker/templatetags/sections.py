from typing import Any

from django import template
from django.apps import AppConfig

from tracker import catalog
from tracker.access import Access
from tracker.common.actor import Actor
from tracker.common.errors import Unauthenticated

register = template.Library()


@register.simple_tag
def apps_of(user: Any) -> list[AppConfig]:
    """Those in which the user holds some grant. The bar links to each one's page named home."""
    try:
        access = Access(Actor.of(user), catalog.unsafe_last_seen())
    except Unauthenticated:
        return []
    held = {audience for (audience, _), groups in access.catalog.grants.items() if groups & access.groups}
    kinds = (kind for kind, ids in access.catalog.audiences_of.items() if access.unrestricted or ids & held)
    return sorted({kind._meta.app_config for kind in kinds}, key=lambda app: str(app.verbose_name))


@register.filter
def has_chosen_zone(user: Any) -> bool:
    return user.pk in catalog.unsafe_last_seen().zones


@register.filter
def lies_under(path: str, section: str) -> bool:
    return path.startswith(section)


@register.filter
def tracker_label(name: str) -> str:
    """What people call the tracker that programs know by this name."""
    trackers = catalog.unsafe_last_seen().trackers.values()
    return next((each.label for each in trackers if each.name == name), name)
