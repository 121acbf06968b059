from dcr.views import profiles

app_name = "dcr"
urlpatterns = [*profiles.routes]
