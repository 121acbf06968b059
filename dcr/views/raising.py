"""The forms that raise, correct, upload and register requests."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from dcr import request_sheet
from dcr.actions import raising
from dcr.asking import Asked, Wish
from dcr.hubs.protocol import TYPES, Profile
from dcr.models import Request
from dcr.queries import grants, profiles, requests
from dcr.views import change_form
from tracker.common.errors import NotFound, Refusal
from tracker.common.transfers import uploaded
from tracker.public.items import Access
from tracker.public.pages import PAGE_SIZE, signed_in

DEED = "raise data change requests"
form_page = require_http_methods(["GET", "POST"])


@require_GET
@signed_in
def choose(request: HttpRequest, access: Access) -> HttpResponse:
    grants.require_work(access, DEED)
    return render(request, "dcr/choose.html")


@form_page
@signed_in
def change(request: HttpRequest, access: Access, key: str) -> HttpResponse:
    return _ask(request, access, profiles.get(access, key))


@form_page
@signed_in
def create(request: HttpRequest, access: Access, type: str) -> HttpResponse:
    if type not in TYPES:
        raise NotFound("A new profile is an HCP or an HCO.")
    return _ask(request, access, Profile("", type, "", {}))


def _ask(request: HttpRequest, access: Access, profile: Profile) -> HttpResponse:
    country, source, comment = (request.POST.get(name, "") for name in ("country", "source", "comment"))

    def send(wishes: Sequence[Wish]) -> Request:
        return raising.raise_request(access.actor, Asked(profile.type, country, wishes, profile.uri, source, comment))

    return _form(request, access, profile, send)


@form_page
@signed_in
def correct(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    old = requests.one(access, id)
    profile = Profile("", old.type, "", {}) if old.creates else profiles.get(access, profiles.key_of(old.entity))
    country, comment = (request.POST.get(name, "") for name in ("country", "comment"))

    def send(wishes: Sequence[Wish]) -> Request:
        return raising.resubmit(access.actor, id, changes=wishes, country=country, comment=comment)

    return _form(request, access, profile, send, old)


def _form(
    request: HttpRequest,
    access: Access,
    profile: Profile,
    send: Callable[[Sequence[Wish]], Request],
    old: Request | None = None,
) -> HttpResponse:
    """For a new profile, `profile` is a blank one."""
    grants.require_work(access, DEED)
    context: dict[str, Any] = {"profile": profile, "old": old, "typed": old}
    wishes, status = [Wish(attribute, new) for attribute, _, new in (old.changes if old else ())], 200
    if request.method == "POST":
        wishes = change_form.wishes_in(request.POST)
        try:
            return _raised(request, send(wishes))
        except Refusal as refusal:
            context |= {"refusal": refusal, "typed": request.POST}
            status = refusal.status
    others = {
        key: [pk for pk in ids if not old or pk != old.pk][: requests.MOST_OVERLAPS]
        for key, ids in requests.open_on(access, {profile.uri}).items()
    }
    context["lines"] = change_form.lines(profile, wishes, others)
    return render(request, "dcr/form.html", context, status=status)


def _raised(request: HttpRequest, made: Request) -> HttpResponse:
    messages.success(request, f"Request #{made.pk} has been raised.")
    return redirect("dcr:request", made.pk)


@form_page
@signed_in
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    grants.require_work(access, DEED)
    if request.method == "GET":
        return render(request, "dcr/upload.html")
    try:
        data, dry_run = uploaded(request, request_sheet.MAX_BYTES).read(), "dry_run" in request.POST
        made, skipped = raising.upload_requests(access.actor, data, dry_run=dry_run)
    except Refusal as refusal:
        return render(request, "dcr/upload.html", {"refusal": refusal}, status=refusal.status)
    rows = requests.asked_rows(access, made)
    overlapping = [row for row in rows if row["overlaps"]]
    context = {
        "dry_run": dry_run,
        "count": len(rows),
        "overlapping": len(overlapping),
        "rows": [*overlapping, *(row for row in rows if not row["overlaps"])][:PAGE_SIZE],
        "skipped": skipped,
    }
    return render(request, "dcr/upload.html", context)


@form_page
@signed_in
def register(request: HttpRequest, access: Access) -> HttpResponse:
    grants.require_work(access, DEED)
    if request.method == "GET":
        return render(request, "dcr/register.html")
    uri, country = (request.POST.get(name, "").strip() for name in ("change_request", "country"))
    try:
        return _raised(request, raising.register(access.actor, uri, country=country))
    except Refusal as refusal:
        return render(request, "dcr/register.html", {"refusal": refusal, "typed": request.POST}, status=refusal.status)


routes = [
    path("new/", choose, name="new"),
    path("new/<str:type>/", create, name="new-profile"),
    path("profiles/<str:key>/change/", change, name="change"),
    path("requests/<int:id>/correct/", correct, name="correct"),
    path("upload/", upload, name="upload"),
    path("register/", register, name="register"),
]
