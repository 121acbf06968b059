from limits.api import cubes, definitions, evaluation, reports

urlpatterns = [*cubes.urlpatterns, *definitions.urlpatterns, *evaluation.urlpatterns, *reports.urlpatterns]
