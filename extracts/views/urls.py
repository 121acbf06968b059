from extracts.views import loads, runs, snapshots

app_name = "extracts"
urlpatterns = [*runs.routes, *snapshots.routes, *loads.routes]
