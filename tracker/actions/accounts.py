"""The first administrator, API tokens, and links that set a password."""

import secrets
from collections.abc import Iterable

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from tracker import catalog
from tracker.access import Access
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Forbidden, Invalid, NotFound
from tracker.models import Token


def generate_password() -> str:
    return "-".join("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4))


@transaction.atomic
def ensure_administrator(actor: Actor) -> str | None:
    """Make the superuser `admin` unless a superuser exists. Returns the new password."""
    catalog.lock_for_change()
    Access(actor).require_administrator()
    if User.objects.filter(is_superuser=True).exists():
        return None
    user, is_new = User.objects.get_or_create(username="admin")
    # A file may have named the account. Once someone can use it, promoting it would hand them everything.
    if not is_new and (user.has_usable_password() or Token.objects.filter(user=user).exists()):
        raise Conflict("There is no administrator, and the name admin is taken. Run createsuperuser to make one.")
    password = generate_password()
    user.is_superuser = user.is_staff = user.is_active = True
    user.set_password(password)
    user.save()
    return password


def give_password(actor: Actor, usernames: Iterable[str]) -> str:
    """Set one generated password for these users, and return it."""
    Access(actor).require_administrator()
    password = generate_password()
    User.objects.filter(username__in=usernames).update(password=make_password(password))
    return password


def create_token(actor: Actor, username: str, name: str, *, read_only: bool = False) -> str:
    """Returns the token itself, which cannot be read again."""
    access = Access(actor)
    if actor.token is not None:
        raise Forbidden("A token cannot make tokens.")
    if username != actor.name:
        access.require_administrator()
    exactjson.check_text(username, "The username")
    exactjson.check_text(name, "The token's name", 100)
    if not name.strip():
        raise Invalid("A token needs a name.")
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise NotFound(f"There is no active user {username!r}.")
    secret = f"at_{secrets.token_hex(24)}"
    Token.objects.create(user=user, name=name.strip(), digest=Token.digest_of(secret), read_only=read_only)
    return secret


def revoke_token(actor: Actor, token_id: int) -> None:
    access = Access(actor)
    access.require_write()
    tokens = Token.objects.all() if access.unrestricted else Token.objects.filter(user=actor.user_id)
    deleted, _ = tokens.filter(pk=token_id).delete()
    if not deleted:
        raise NotFound("There is no such token of yours.")


def password_link(actor: Actor, user: User) -> str:
    """The path of a page where `user` sets a password. It works once, within PASSWORD_RESET_TIMEOUT."""
    Access(actor).require_administrator()
    if not user.is_active:
        raise Conflict(f"{user.username} is not active.")
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[uid, default_token_generator.make_token(user)])
