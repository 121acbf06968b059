"""Searching, reading and importing profiles."""

from dataclasses import asdict
from functools import partial

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, IntegerField

from dcr.actions.profiles import import_profiles, place_request, writable_hub
from dcr.api.shapes import NewDcr
from dcr.asking import Asked
from dcr.hubs.profile_file import MAX_BYTES
from dcr.queries import profiles
from tracker.common.transfers import uploaded
from tracker.public.api import PAGING, Body, View, page_of


class ProfileValue(serializers.Serializer):
    value = CharField()
    source = CharField(allow_blank=True)  # type: ignore[assignment]


class ProfileVendorId(serializers.Serializer):
    kind = CharField(help_text="individual, workplace, address or activity.")
    value = CharField()


class Profile(serializers.Serializer):
    id = CharField(help_text="The URI, less entities/.")
    uri = CharField()
    type = CharField(help_text="HCP or HCO.")
    country = CharField(allow_blank=True)
    label = CharField()  # type: ignore[assignment]
    attributes = serializers.DictField(child=ProfileValue(many=True), help_text="The value that counts comes first.")
    vendor_ids = ProfileVendorId(many=True)
    ov_uri = CharField(allow_null=True)


class ProfileWithTwins(Profile):
    twins = serializers.ListField(child=CharField(), help_text="Other profiles with the same vendor's id.")


class ProfileChange(serializers.Serializer):
    attribute = CharField()
    old = CharField(allow_blank=True)
    new = CharField(allow_blank=True)
    source = CharField()  # type: ignore[assignment]


class ProfileRevision(serializers.Serializer):
    id = IntegerField()
    at = serializers.DateTimeField()
    actor = CharField()
    cause = CharField(help_text="import or request.")
    change_request = CharField(allow_null=True, help_text="Its URI in the hub.")
    request = IntegerField(allow_null=True)
    changes = ProfileChange(many=True)


@extend_schema_field(OpenApiTypes.BINARY)
class _File(serializers.FileField):
    pass


class ProfileImport(Body):
    file = _File(allow_empty_file=True)
    source = CharField(required=False, allow_blank=True, help_text="For rows that name none.")  # type: ignore[assignment]
    sheet = CharField(required=False, allow_blank=True)
    dry_run = serializers.BooleanField(required=False)


class ProfilesImported(serializers.Serializer):
    created = IntegerField()
    changed = IntegerField()
    unchanged = IntegerField()
    skipped = serializers.ListField(child=CharField(), help_text="Titles, notes and sheets that were left out.")


class NewHubRequest(NewDcr):
    source = comment = None  # type: ignore[assignment]
    externalInfo = serializers.DictField(required=False)


class HubRequest(serializers.Serializer):
    uri = CharField()


class Profiles(View):
    @extend_schema(
        operation_id="list_profiles",
        parameters=[*map(OpenApiParameter, profiles.FILTERS), *PAGING],
        responses=page_of(Profile),
    )
    def get(self, request: Request) -> Response:
        """Search the hub. q finds words of any value, and the vendor's ids."""
        found = profiles.search(self.access(), self.query(profiles.FILTERS), *self.paging())
        return self.page([*map(profiles.profile_row, found.profiles)], found.cursor)


class OneProfile(View):
    @extend_schema(operation_id="get_profile", responses=ProfileWithTwins)
    def get(self, request: Request, key: str) -> Response:
        """A profile, with the source of each value."""
        profile = profiles.get(self.access(), key)
        return Response(profiles.profile_row(profile) | {"twins": profiles.twins(profile)})


class ProfileHistory(View):
    @extend_schema(operation_id="list_profile_history", parameters=PAGING, responses=page_of(ProfileRevision))
    def get(self, request: Request, key: str) -> Response:
        """What requests, imports and events have done to a profile of the built-in hub, newest first."""
        return self.page_by("id", partial(profiles.history, profiles.get(self.access(), key)))


class ProfileImports(View):
    @extend_schema(
        operation_id="import_profiles", request={"multipart/form-data": ProfileImport}, responses=ProfilesImported
    )
    def post(self, request: Request) -> Response:
        """Load a CSV or XLSX file into the built-in hub: all of it, or none. For administrators."""
        writable_hub(self.access())
        self.query()
        file = uploaded(request._request, MAX_BYTES)
        form = ProfileImport(data={**request._request.POST.dict(), "file": file})
        form.is_valid(raise_exception=True)
        options = dict(form.validated_data)
        return Response(asdict(import_profiles(self.actor, options.pop("file").read(), **options)))


class HubRequests(View):
    @extend_schema(operation_id="place_hub_request", request=NewHubRequest, responses={201: HubRequest})
    def post(self, request: Request) -> Response:
        """Put a change request from another system into the built-in hub, to be registered. For administrators."""
        body = self.body(NewHubRequest)
        info = body.pop("externalInfo", {})
        return Response({"uri": place_request(self.actor, Asked(**body), info)}, 201)


routes = [
    path("hub-requests/", HubRequests.as_view(), name="dcr-hub-requests"),
    path("profiles/", Profiles.as_view(), name="dcr-profiles"),
    path("profiles/<str:key>/", OneProfile.as_view(), name="dcr-profile"),
    path("profiles/<str:key>/history/", ProfileHistory.as_view(), name="dcr-profile-history"),
    path("profile-imports/", ProfileImports.as_view(), name="dcr-profile-imports"),
]
