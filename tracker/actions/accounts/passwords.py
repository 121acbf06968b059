"""The first administrator, and links that set a password."""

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
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.models import Account, Token
from tracker.queries.accounts import may_use_password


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
    account = Account.of(user)
    is_usable = user.has_usable_password() or account.oidc_subject or Token.objects.filter(user=user).exists()
    if not is_new and (is_usable or account.service):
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


def set_password(user: User, password: str) -> None:
    """For a user who has shown the old one, or a link. The rest of the row may have changed since it was read."""
    user.set_password(password)
    user.save(update_fields=["password"])


def password_link(actor: Actor, user: User) -> str:
    """The path of a page where `user` sets a password. It works once, within PASSWORD_RESET_TIMEOUT."""
    Access(actor).require_administrator()
    if not may_use_password(user):
        raise Conflict(f"{user.username} does not sign in with a password.")
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set-password", args=[uid, default_token_generator.make_token(user)])
