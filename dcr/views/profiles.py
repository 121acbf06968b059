"""Searching, reading and importing profiles."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from dcr.actions.profiles import DEFAULT_SOURCE, import_profiles, writable_hub
from dcr.failure import Failure
from dcr.hubs.profile_file import MAX_BYTES
from dcr.hubs.protocol import TYPES
from dcr.queries import grants, profiles, requests
from tracker.common.errors import Invalid, TooLarge
from tracker.common.transfers import uploaded
from tracker.public.items import Access
from tracker.public.pages import PAGE_SIZE, cursor_of, filters_of, signed_in

VALUES_IN_LIST = 4


@require_GET
@signed_in
def search(request: HttpRequest, access: Access) -> HttpResponse:
    filters = filters_of(request, profiles.FILTERS)
    context: dict[str, Any] = {
        "filters": filters,
        "types": TYPES,
        "works": grants.works(access),
        "may_import": access.unrestricted and profiles.hub_in_use().local,
    }
    try:
        found = profiles.search(access, filters, PAGE_SIZE, cursor_of(request))
    except (Invalid, Failure) as refusal:
        return render(request, "dcr/profiles/search.html", context | {"refusal": refusal}, status=refusal.status)
    rows = []
    for profile in found.profiles:
        others = (profile.value(name) for name in sorted(profile.attributes))
        about = [text for text in others if text not in profile.label][:VALUES_IN_LIST]
        rows.append(profiles.profile_row(profile) | {"about": about})
    return render(request, "dcr/profiles/search.html", context | {"profiles": rows, "onward": found.cursor})


@require_GET
@signed_in
def one(request: HttpRequest, access: Access, key: str) -> HttpResponse:
    profile = profiles.get(access, key)
    history = profiles.history(profile, PAGE_SIZE + 1, cursor_of(request))
    row = profiles.profile_row(profile)
    still_open = requests.visible(access, {"entity": profile.uri, "status": "PENDING"})
    context = {
        "profile": row,
        "works": grants.works(access),
        # A template would take an attribute called "items" for the method.
        "attributes": list(row["attributes"].items()),
        "twins": [*map(profiles.key_of, profiles.twins(profile))],
        "requests": requests.rows(access, list(still_open[:PAGE_SIZE])),
        "history": history[:PAGE_SIZE],
        "onward": history[PAGE_SIZE - 1]["id"] if len(history) > PAGE_SIZE else None,
        "is_local": profiles.hub_in_use().local,
    }
    return render(request, "dcr/profiles/profile.html", context)


@require_http_methods(["GET", "POST"])
@signed_in
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    writable_hub(access)
    context: dict[str, Any] = {"default_source": DEFAULT_SOURCE}
    status = 200
    if request.method == "POST":
        try:
            data, typed = uploaded(request, MAX_BYTES).read(), request.POST
            source, sheet, dry_run = typed.get("source", ""), typed.get("sheet", ""), "dry_run" in typed
            context |= {"typed": typed, "dry_run": dry_run}
            context["done"] = import_profiles(access.actor, data, source=source, sheet=sheet, dry_run=dry_run)
        except (Invalid, TooLarge) as refusal:
            context["refusal"], status = refusal, refusal.status
    return render(request, "dcr/profiles/import.html", context, status=status)


routes = [
    path("profiles/", search, name="profiles"),
    path("profiles/<str:key>/", one, name="profile"),
    path("import-profiles/", upload, name="import-profiles"),
]
