from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import pre_migrate

from config import quick_migrations


class WiringConfig(AppConfig):
    """Brings the commands that run, back up and restore the product, the task queue's tables and the Celery app."""

    name = "config"

    def ready(self) -> None:
        pre_migrate.connect(quick_migrations.shorten, sender=self)
        # Not in the package's __init__, where the supervisor would have to load Celery too.
        import_module("config.celery")
