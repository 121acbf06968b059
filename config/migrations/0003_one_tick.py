from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_SWEEPS = [
    "dcr.tasks.advance_requests",
    "extracts.tasks.listen",
    "extracts.tasks.watch",
    "limits.tasks.evaluation.evaluate_due",
    "limits.tasks.upkeep",
    "tracker.tasks.archive.end_of_day",
    "tracker.tasks.attachments.scan",
    "tracker.tasks.mark_overdue",
    "tracker.tasks.notifications.deliver",
    "tracker.tasks.notifications.dispatch",
    "tracker.tasks.tidy",
]


def unschedule(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """One tick starts every sweep, and beat never removes a row by itself."""
    apps.get_model("django_celery_beat", "PeriodicTask").objects.filter(task__in=_SWEEPS).delete()


class Migration(migrations.Migration):
    dependencies = [("config", "0002_shared_settings"), ("django_celery_beat", "0019_alter_periodictasks_options")]

    operations = [migrations.RunPython(unschedule, migrations.RunPython.noop)]
