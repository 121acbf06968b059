from django.contrib import admin
from django.urls import include, path

handler500 = "tracker.views.errors.server_error"

urlpatterns = [
    path("api/v1/", include("tracker.api.urls")),
    path("admin/", admin.site.urls),
    path("", include("tracker.views.urls")),
]
