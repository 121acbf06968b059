from django.urls import URLPattern

app_name = "odata"
urlpatterns: list[URLPattern] = []
