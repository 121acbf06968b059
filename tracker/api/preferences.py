from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, Serializer

from tracker.actions.preferences import choose_zone
from tracker.api.base import Body, View
from tracker.common.schedules import zone_named


class PreferenceChoice(Body):
    time_zone = CharField(allow_blank=True, help_text="Like Asia/Kolkata. Empty follows the business zone.")


class Preference(Serializer):
    time_zone = CharField(help_text="As you chose it. Empty follows the business zone.")
    time_zone_in_use = CharField()
    business_time_zone = CharField()


class Preferences(View):
    @extend_schema(operation_id="read_preferences", responses=Preference)
    def get(self, request: Request) -> Response:
        access = self.access()
        chosen = access.catalog.zones.get(self.actor.user_id or 0, "")
        return Response(
            {"time_zone": chosen, "time_zone_in_use": access.zone.key, "business_time_zone": zone_named().key}
        )

    @extend_schema(operation_id="choose_preferences", request=PreferenceChoice, responses=Preference)
    def patch(self, request: Request) -> Response:
        """Choose the zone of your pages, downloads and typed dates."""
        choose_zone(self.actor, self.body(PreferenceChoice)["time_zone"])
        return self.get(request)


routes = [path("preferences/", Preferences.as_view(), name="preferences")]
