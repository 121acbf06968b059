from django.urls import path

from limits.api.unschedule import Unschedule

app_name = "limits-rest"
urlpatterns = [
    path("rest/v1/limitEvaluation/unschedule", Unschedule.as_view(), name="unschedule"),
    path("v1/rest/limitEvaluation/unschedule", Unschedule.as_view(), name="unschedule-v1"),
]
