import os

import pytest
from django.conf import settings
from django.db import connections
from django.db.backends.postgresql.operations import DatabaseOperations

from config.embedded.home import Home
from config.embedded.postgres import DATABASE, Cluster

pytest_plugins = ["tests.support.fixtures"]


def pytest_configure():
    # The real hasher is slow on purpose. Servers that tests start still use it.
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    # The record refuses TRUNCATE, which is how a test that commits is cleared away.
    flush = DatabaseOperations.execute_sql_flush
    unguard = "SET LOCAL session_replication_role = replica"
    DatabaseOperations.execute_sql_flush = lambda self, statements: flush(self, [unguard, *statements])


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("OUTSIDE_DATA"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("outside")])
        items[:] = [item for item in items if not item.get_closest_marker("outside")]


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Starts this run's PostgreSQL. Tests use its one database, so Celery and commands see what they see."""
    connections["default"].settings_dict["TEST"]["NAME"] = DATABASE
    with Cluster(Home.current()).running():
        yield
        connections.close_all()


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The database is new, and goes with its home."""
    return True
