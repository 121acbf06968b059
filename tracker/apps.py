from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate


def _install_builtin_trackers(**kwargs: Any) -> None:
    from tracker.actions.builtin import ensure_system_tracker
    from tracker.common.actor import Actor

    executor = MigrationExecutor(connection)
    # Today's models fit only a database that is fully migrated.
    if not executor.migration_plan(executor.loader.graph.leaf_nodes("tracker")):
        ensure_system_tracker(Actor.system("install"))


class TrackerConfig(AppConfig):
    name = "tracker"
    verbose_name = "Action Tracker"

    def ready(self) -> None:
        post_migrate.connect(_install_builtin_trackers, sender=self)
