from limits.views import alerts, board, cubes, definitions, figures, trials

app_name = "limits"
urlpatterns = [each for part in (board, definitions, figures, trials, alerts, cubes) for each in part.urlpatterns]
