"""The database and the stores that a restore fills: whether they are empty, and making them so again."""

from django.apps import apps
from django.db import connection

from config import schema
from config.backup import contents, tools
from tracker.common import sql
from tracker.common.errors import Conflict

# Migrating fills some tables, and leaves these empty. All other data depends on one of them.
_DATA = {
    "users": "auth_user",
    "groups": "auth_group",
    "items": "tracker_item",
    "trackers": "tracker_tracker WHERE builtin = ''",
    "calendars": "tracker_calendar",
    "cubes": "limits_cube",
    "trading entities": "extracts_tradingentity",
}
_OBJECTS = """
    SELECT type, identity, name FROM pg_depend ours, pg_identify_object(classid, objid, 0)
    WHERE refclassid = 'pg_namespace'::regclass AND deptype = 'n' AND type <> 'extension'
        AND refobjid = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (ours.classid, ours.objid, 'e'))
    ORDER BY type <> 'table'
"""
_OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND usename = user AND pid <> pg_backend_pid()"
_ADVICE = "Restore into an empty home, or an empty database."


def claim() -> None:
    """Refuses what holds data. From here until `release`, nothing but another restore will use the database."""
    if schema.unfinished_restore() == _places():
        clear()
    if schema.unfinished_restore() is None:
        _require_no_data()
    for store in contents.stores().values():
        if first := next(store.walk(), None):
            raise Conflict(f"{store} holds data, such as {first[0]}. Restore where there are no files.")
    # One query is one transaction.
    with connection.cursor() as cursor:
        cursor.execute(
            f"DROP TABLE IF EXISTS {schema.RESTORING}; CREATE TABLE {schema.RESTORING} AS SELECT %s", [_places()]
        )
    _drop_objects()


def release() -> None:
    sql.run(f"DROP TABLE {schema.RESTORING}")


def clear() -> None:
    """Undoes a restore. The stores were empty when it began, so all that they hold is its work."""
    _drop_objects()
    for store in contents.stores().values():
        for name, _ in store.walk():
            store.delete(name)
    release()


def _places() -> str:
    return " and ".join(map(str, contents.stores().values()))


def _drop_objects() -> None:
    # The pg_restore of a command that was killed may still be at work.
    sql.run(f"SELECT pg_terminate_backend(pid, 30000) {_OTHERS} AND application_name = %s", tools.RESTORER)
    with connection.cursor() as cursor:
        for kind, identity, name in sql.run(_OBJECTS):
            if name != schema.RESTORING:
                cursor.execute(f"DROP {kind} IF EXISTS {identity} CASCADE")


def _require_no_data() -> None:
    tables, blank = connection.introspection.table_names(include_views=True), schema.is_blank()
    ours = (*(f"{app.label}_" for app in apps.get_app_configs()), "django_")
    foreign = [each[1] for each in sql.run(_OBJECTS)] if blank else [t for t in tables if not t.startswith(ours)]
    if foreign:
        raise Conflict(f"The database holds data that is not Action Tracker's, such as {foreign[0]}. {_ADVICE}")
    held = [
        what for what, rows in _DATA.items() if rows.split()[0] in tables and sql.run(f"SELECT FROM {rows} LIMIT 1")
    ]
    if held:
        raise Conflict(f"The database already holds data: {', '.join(held)}. {_ADVICE}")
    if not blank and sql.run(f"SELECT {_OTHERS} AND wait_event IS DISTINCT FROM 'advisory'"):
        raise Conflict("Other processes are using the database. Stop them first.")
