from limits.views import cubes, definitions, evaluation

app_name = "limits"
urlpatterns = [*cubes.urlpatterns, *definitions.urlpatterns, *evaluation.urlpatterns]
