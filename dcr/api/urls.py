from dcr.api import profiles

urlpatterns = [*profiles.routes]
