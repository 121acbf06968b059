"""Verifying the record, and changing it as the database's owner can."""

from contextlib import contextmanager

from django.db import connection

from tracker.common import sql
from tracker.queries.evidence.verify import Verification


def findings(*kept, keys=()):
    return [str(each) for each in Verification(kept, keys).run()]


@contextmanager
def unguarded():
    """No trigger fires inside, and so no foreign key is checked either."""
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")
        try:
            yield
        finally:
            if not connection.needs_rollback:
                cursor.execute("RESET session_replication_role")


def tamper(*statements):
    with unguarded():
        for statement in statements:
            sql.run(statement.replace("%", "%%"))
