"""The triggers that Django's models cannot express."""

from django.db import migrations

from tracker.common.triggers import in_catalog, permanent


class Migration(migrations.Migration):
    dependencies = [("dcr", "0001_initial"), ("tracker", "0002_invariants")]

    operations = [
        in_catalog("dcr_settings"),
        in_catalog("dcr_settingsgrant"),
        permanent("dcr_hubrevision"),
        permanent("dcr_request", "UPDATE OF client_id, changes, at_entry, requester, route OR DELETE"),
        permanent("dcr_validation", "DELETE"),
        permanent("dcr_event", "UPDATE OF event_id, payload, sender, received_at OR DELETE"),
    ]
