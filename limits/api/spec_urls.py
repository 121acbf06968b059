from django.urls import path

from limits.api.evaluation import Evaluate
from limits.api.unschedule import Unschedule

app_name = "limits-rest"
urlpatterns = [
    path("rest/v1/limitEvaluation/evaluate", Evaluate.as_view(), name="evaluate"),
    path("v1/rest/limitEvaluation/evaluate", Evaluate.as_view(), name="evaluate-v1"),
    path("rest/v1/limitEvaluation/unschedule", Unschedule.as_view(), name="unschedule"),
    path("v1/rest/limitEvaluation/unschedule", Unschedule.as_view(), name="unschedule-v1"),
]
