"""What `up`, `web`, `worker` and `beat` do in the database before anything is served."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import ProgrammingError, connection

from config import agreement, environment, schema
from tracker import demo
from tracker.actions.accounts import ensure_administrator
from tracker.common.actor import Actor


def prepare_desk() -> None:
    schema.connect()
    _join(upgrade=True)
    _offer_administrator()
    demo.pause()


def prepare_role(role: str) -> None:
    schema.connect()
    # Other machines may share an outside database, so its upgrade is the operator's to time.
    _join(upgrade=environment.EMBEDDED)
    if role == "web":
        _offer_administrator()


def _join(*, upgrade: bool) -> None:
    schema.require_whole()
    if not environment.EMBEDDED:
        # A machine that is going to be refused must not upgrade the others' tables first.
        agreement.require()
    schema.migrate(upgrade=upgrade)
    agreement.join()


def _offer_administrator() -> None:
    if password := ensure_administrator(Actor.system("up")):
        print(
            f"Sign in as the administrator. This is shown only once.\n  user: admin\n  password: {password}",
            flush=True,
        )


def prepare_demo(url: str, home: Path) -> bool:
    """Returns False, having changed nothing, where the database holds real data."""
    schema.connect()
    if _holds_real_data():
        return False
    _join(upgrade=True)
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
