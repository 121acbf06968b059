"""Verifying the record, and changing it as the database's owner can."""

from contextlib import contextmanager
from hashlib import sha256

from django.db import connection

from tests.support.engine import chain_is_whole
from tracker.common import sql
from tracker.models import Entry, Item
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


def rewrite(item_id, old, new):
    """Change history, and make the chain and the item agree with the change."""
    digest = b""
    with unguarded():
        for each in Entry.objects.filter(item=item_id).order_by("seq"):
            each.body = each.body.replace(old, new)
            each.digest = digest = sha256(digest + each.body.encode()).digest()
            each.save()
        Item.objects.filter(pk=item_id).update(head=digest)
    assert chain_is_whole(item_id)
