from django.urls import URLPattern

from extracts.api import loads, runs, snapshots

urlpatterns: list[URLPattern] = [*runs.routes, *loads.routes, *snapshots.routes]
