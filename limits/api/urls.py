from limits.api import cubes, definitions, evaluation

urlpatterns = [*cubes.urlpatterns, *definitions.urlpatterns, *evaluation.urlpatterns]
