import secrets
import time
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, transaction

from tracker import catalog
from tracker.access import Access
from tracker.common import clock, exactjson, sql
from tracker.common.actor import Actor
from tracker.common.attribution import acting
from tracker.common.errors import Forbidden, Invalid, NotFound
from tracker.common.web import whole_number
from tracker.models.tokens import DEFAULT_DAYS, MOST_DAYS, Token
from tracker.queries.accounts import own_tokens

NOTED_EVERY_SECONDS = 60

_noted_at: dict[str, float] = {}


@transaction.atomic
def create_token(
    actor: Actor, username: str, name: str, *, read_only: bool = False, days: int | str = DEFAULT_DAYS
) -> str:
    """Returns the token itself, which cannot be read again."""
    # Held, so that a token cannot slip past its user's deactivation.
    access = Access(actor, catalog.hold())
    if actor.token is not None:
        raise Forbidden("A token cannot make tokens.")
    if username != actor.name:
        access.require_administrator()
    exactjson.check_text(username, "The username")
    exactjson.check_text(name, "The token's name", 100)
    if not name.strip():
        raise Invalid("A token needs a name.")
    life = timedelta(days=whole_number(days, "The number of days", 1, MOST_DAYS))
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise NotFound(f"There is no active user {username!r}.")
    secret, now = f"at_{secrets.token_hex(24)}", clock.now()
    with acting(actor):
        user.tokens.create(
            name=name.strip(),
            digest=Token.digest_of(secret),
            read_only=read_only,
            created_at=now,
            expires_at=now + life,
        )
    return secret


def revoke_token(actor: Actor, token_id: int) -> None:
    access = Access(actor)
    access.require_write()
    with acting(actor):
        deleted, _ = own_tokens(access).filter(pk=token_id).delete()
    if not deleted:
        raise NotFound("There is no such token of yours.")


def note_use(digest: str) -> None:
    """For a token that has just been accepted. Each process writes at most once a minute, and never waits."""
    if (now := time.monotonic()) - _noted_at.get(digest, -NOTED_EVERY_SECONDS) < NOTED_EVERY_SECONDS:
        return
    _noted_at[digest] = now
    # The request's own work is done, and its answer must stand.
    with suppress(OperationalError, InterfaceError):
        sql.run(
            "UPDATE tracker_token SET last_used_at = %s "
            "WHERE id = (SELECT id FROM tracker_token WHERE digest = %s FOR NO KEY UPDATE SKIP LOCKED)",
            clock.now(),
            digest,
        )
