"""Profiles, from whichever hub is in use, for those who may see requests."""

import re
from collections.abc import Mapping
from typing import Any

from dcr.hubs.protocol import ENTITY_URI, OWN_ID_KIND, TYPES, Found, Hub, Profile
from dcr.models import HubRevision, Request, Settings
from dcr.queries import grants
from tracker.common.errors import Invalid, NotFound
from tracker.common.exactjson import check_text
from tracker.public.items import Access

FILTERS = ("q", "type", "country")
MAX_SEARCH = 200


def hub_in_use() -> Hub:
    return Settings.current().hub()


def key_of(uri: str) -> str:
    """What stands for a profile in our own addresses."""
    return uri.removeprefix("entities/")


def search(access: Access, filters: Mapping[str, str], limit: int, cursor: int | None) -> Found:
    text, type, country = (filters.get(name, "").strip() for name in FILTERS)
    check_text(text, "q", MAX_SEARCH)
    if type and type.upper() not in TYPES:
        raise Invalid("type is HCP or HCO.", code="invalid_filter")
    if country and not re.fullmatch("[A-Za-z]{2}", country):
        raise Invalid("country is two letters, like CA.", code="invalid_filter")
    if not grants.sees(access):
        return Found([], None)
    return hub_in_use().search(text, type=type.upper(), country=country.upper(), limit=limit, cursor=cursor)


def get(access: Access, key: str) -> Profile:
    uri = f"entities/{key}"
    if grants.sees(access) and ENTITY_URI.fullmatch(uri) and (found := hub_in_use().profiles([uri])):
        return found[uri]
    raise NotFound("There is no such profile that you may see.")


def twins(profile: Profile) -> list[str]:
    """The other profiles that the vendor knows by the same id."""
    own = [each for each in profile.vendor_ids if each.kind == OWN_ID_KIND[profile.type]]
    hub = hub_in_use()
    holders = {uri for uris in hub.holders(own).values() for uri in uris} - {profile.uri}
    return sorted(uri for uri, other in hub.profiles(holders).items() if other.type == profile.type)


def history(profile: Profile, limit: int, before: int | None) -> list[dict[str, Any]]:
    """Newest first. Reltio keeps its own."""
    if not hub_in_use().local:
        return []
    rows = HubRevision.objects.filter(profile__uri=profile.uri, **({} if before is None else {"pk__lt": before}))
    page = list(rows.order_by("-pk")[:limit])
    ours = Request.objects.filter(hub_request__in=[row.request for row in page]).exclude(hub_request="")
    numbers = dict(ours.values_list("hub_request", "pk"))
    return [
        {
            "id": row.pk,
            "at": row.at,
            "actor": row.actor,
            "cause": row.cause,
            "change_request": row.request or None,
            "request": numbers.get(row.request),
            "changes": [dict(zip(("attribute", "old", "new", "source"), each, strict=True)) for each in row.changes],
        }
        for row in page
    ]


def profile_row(profile: Profile) -> dict[str, Any]:
    return {
        "id": key_of(profile.uri),
        "uri": profile.uri,
        "type": profile.type,
        "country": profile.country,
        "label": profile.label,
        "attributes": {
            name: [{"value": text, "source": source} for text, source in profile.attributes[name]]
            for name in sorted(profile.attributes, key=str.casefold)
        },
        "vendor_ids": [each._asdict() for each in profile.vendor_ids],
        "ov_uri": profile.ov_uri() or None,
    }
