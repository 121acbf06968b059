from django.urls import URLPattern

app_name = "limits-rest"
urlpatterns: list[URLPattern] = []
