"""What `up` does in the database before anything is served."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import ProgrammingError, connection

from config import schema
from tracker import demo
from tracker.actions.accounts import ensure_administrator
from tracker.common.actor import Actor


def prepare_desk() -> None:
    schema.connect()
    schema.migrate()
    if password := ensure_administrator(Actor.system("up")):
        print(
            f"Sign in as the administrator. This is shown only once.\n  user: admin\n  password: {password}",
            flush=True,
        )
    demo.pause()


def prepare_demo(url: str, home: Path) -> bool:
    """Returns False, having changed nothing, where the database holds real data."""
    schema.connect()
    if _holds_real_data():
        return False
    schema.migrate()
    print(demo.start(url, home), flush=True)
    return True


def _holds_real_data() -> bool:
    """Asked before migrating, since trying the demo must not upgrade a real desk."""
    if schema.is_blank():
        return False
    try:
        return demo.holds_real_data()
    except ProgrammingError:
        # Too old or too incomplete to ask. A first start that was cut short has made no user yet.
        return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()
