from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate

from tracker.common import attribution


def _install_built_ins(**kwargs: Any) -> None:
    from tracker.actions.builtin import ensure_link_types, ensure_trackers
    from tracker.common.actor import Actor

    executor = MigrationExecutor(connection)
    # Today's models fit only a database that is fully migrated.
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        installer = Actor.system("install")
        with attribution.acting(installer):
            ensure_trackers(installer)
            ensure_link_types(installer)


class TrackerConfig(AppConfig):
    name = "tracker"
    verbose_name = "Action Tracker"

    def ready(self) -> None:
        post_migrate.connect(_install_built_ins, sender=self)
        connection_created.connect(attribution.watch)
