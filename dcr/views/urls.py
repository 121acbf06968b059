from dcr.views import lists, profiles, raising, request

app_name = "dcr"
urlpatterns = [*lists.routes, *request.routes, *raising.routes, *profiles.routes]
