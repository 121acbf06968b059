"""Triggers for migrations to add. Migrations that have run depend on these staying as they are."""

from django.db.migrations import RunSQL


def in_catalog(table: str) -> RunSQL:
    """For the tables of a kind of audience and of its grants. Any write makes each process load the catalog."""
    return RunSQL(
        f"CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR UPDATE ON {table} "
        "FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()",
        f"DROP TRIGGER new_epoch ON {table}",
    )


def permanent(table: str, events: str = "UPDATE OR DELETE") -> RunSQL:
    """For a table that is part of the record."""
    return RunSQL(
        f"CREATE TRIGGER permanent BEFORE {events} ON {table} FOR EACH ROW EXECUTE FUNCTION tracker_refuse()",
        f"DROP TRIGGER permanent ON {table}",
    )
