from django.urls import URLPattern

app_name = "dcr"
urlpatterns: list[URLPattern] = []
