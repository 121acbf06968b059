from importlib import import_module

from django.apps import AppConfig


class WiringConfig(AppConfig):
    """Brings the commands that run, back up and restore the product, the task queue's tables and the Celery app."""

    name = "config"

    def ready(self) -> None:
        # Not in the package's __init__, where the supervisor would have to load Celery too.
        import_module("config.celery")
