from django.urls import URLPattern

from extracts.api import contents, loads, runs, snapshots, status

urlpatterns: list[URLPattern] = [*runs.routes, *loads.routes, *snapshots.routes, *contents.routes, *status.routes]
