"""Triggers for migrations to add. Migrations that have run depend on these staying as they are."""

from typing import Any

from django.db.migrations import RunSQL


def in_catalog(table: str) -> RunSQL:
    """For the tables of a kind of audience and of its grants. Any write makes each process load the catalog."""
    return RunSQL(
        f"CREATE TRIGGER new_epoch BEFORE INSERT OR DELETE OR UPDATE ON {table} "
        "FOR EACH STATEMENT EXECUTE FUNCTION tracker_new_epoch()",
        f"DROP TRIGGER new_epoch ON {table}",
    )


def permanent(table: str, events: str = "UPDATE OR DELETE") -> RunSQL:
    """Refuses changes to rows. A new table takes `on_record`, which adds TRUNCATE."""
    return RunSQL(
        f"CREATE TRIGGER permanent BEFORE {events} ON {table} FOR EACH ROW EXECUTE FUNCTION tracker_refuse()",
        f"DROP TRIGGER permanent ON {table}",
    )


def untruncatable(table: str) -> RunSQL:
    """Row triggers do not see TRUNCATE. This one also stops one that cascades from another table."""
    return RunSQL(
        f"CREATE OR REPLACE TRIGGER whole BEFORE TRUNCATE ON {table} EXECUTE FUNCTION tracker_refuse()",
        f"DROP TRIGGER whole ON {table}",
    )


def on_record(table: str, events: str = "UPDATE OR DELETE") -> RunSQL:
    """For a table that is part of the record. It refuses `events` and TRUNCATE."""
    both: list[Any] = [permanent(table, events), untruncatable(table)]
    return RunSQL([each.sql for each in both], [each.reverse_sql for each in both])


def recorded(table: str, *, skipped: str = "", hidden: str = "") -> RunSQL:
    """For a table of configuration, which also needs a line in `recorded.py`. Columns have commas between them.

    Those that are `skipped` are bookkeeping. Of a `hidden` one, the history says only that it changed.
    """
    whole: Any = untruncatable(table)
    return RunSQL(
        [
            f"CREATE OR REPLACE TRIGGER configuration AFTER INSERT OR UPDATE OR DELETE ON {table} "
            f"FOR EACH ROW EXECUTE FUNCTION tracker_record('{{{skipped}}}', '{{{hidden}}}')",
            whole.sql,
        ],
        [f"DROP TRIGGER configuration ON {table}", whole.reverse_sql],
    )
