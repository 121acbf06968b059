from django.urls import path

from extracts.odata import views

app_name = "odata"
urlpatterns = [
    path("", views.service, name="service"),
    path("$metadata", views.metadata_document, name="metadata"),
    path("<path:path>", views.rows, name="resource"),
]
