from dcr.api import profiles, reports, requests

urlpatterns = [*requests.routes, *reports.routes, *profiles.routes]
