from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path, re_path

from tracker.api import problems

handler500 = "tracker.views.errors.server_error"

_REST: list[URLPattern | URLResolver] = [
    *(path("", include(f"{app}.api.urls")) for app in ("tracker", "limits", "dcr", "extracts")),
    re_path("", problems.no_such_route, name="unknown"),
]

urlpatterns = [
    path("api/v1/", include((_REST, "api"))),
    path("admin/", admin.site.urls),
    path("limits/", include("limits.views.urls")),
    path("limits/", include("limits.api.spec_urls")),
    path("dcr/", include("dcr.views.urls")),
    path("extracts/", include("extracts.views.urls")),
    path("odata/", include("extracts.odata.urls")),
    path("", include("tracker.views.urls")),
]
