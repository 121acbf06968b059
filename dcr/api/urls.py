from dcr.api import profiles, requests

urlpatterns = [*requests.routes, *profiles.routes]
