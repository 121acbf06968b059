"""An authenticator app and its recovery codes, as django-allauth keeps them."""

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from django.contrib.auth.models import User
from django.db import transaction

from tracker.access import Access
from tracker.actions.accounts import lockout
from tracker.actions.accounts.leaving import end_sessions
from tracker.common import vault
from tracker.common.actor import Actor
from tracker.common.attribution import acting
from tracker.common.errors import Conflict, Forbidden, Invalid
from tracker.queries.accounts import has_second_factor, needs_second_factor

_WRONG = "That code is wrong, or has been used. Try the next one."


class Adapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return vault.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return vault.decrypt(encrypted_text)

    def get_totp_label(self, user: User) -> str:
        return f"{self.get_totp_issuer()}:{user.username}"


@transaction.atomic
def enrol(actor: Actor, secret: str, code: str, *, session: str | None) -> list[str]:
    """Ends the actor's other sessions, which never showed a code. Returns the recovery codes."""
    user = _person(actor, lock=True)
    if has_second_factor(user):
        raise Conflict("This account has a second factor already.")
    # Named, since someone who must enrol to sign in has no session yet.
    with acting(actor):
        if not TOTP.activate(user, secret).validate_code(_digits(code)):
            raise Invalid(_WRONG)
        end_sessions([user.pk], keep=session)
        return _new_recovery_codes(user)


def verify(actor: Actor, code: str) -> None:
    """Takes the app's code or a recovery code, each once."""
    user = _person(actor)

    def is_right() -> bool:
        for row in Authenticator.objects.filter(user=user):
            kind = TOTP if row.type == Authenticator.Type.TOTP else RecoveryCodes
            if kind(row).validate_code(_digits(code)):
                row.record_usage()
                return True
        return False

    if not lockout.attempt(user.username, lockout.ANYWHERE, is_right):
        raise Invalid(_WRONG)


def renew_recovery_codes(actor: Actor, code: str) -> list[str]:
    verify(actor, code)
    with transaction.atomic():
        return _new_recovery_codes(_person(actor, lock=True))


def recovery_codes_left(user: User) -> int:
    rows = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES)
    return sum(len(RecoveryCodes(row).get_unused_codes()) for row in rows)


def remove(actor: Actor, code: str) -> None:
    if needs_second_factor(user := _person(actor)):
        raise Forbidden("This installation requires a second factor.")
    verify(actor, code)
    Authenticator.objects.filter(user=user).delete()


@transaction.atomic
def reset(actor: Actor, user: User) -> bool:
    """For someone who has lost their phone, and whose sessions may be on it. Returns whether they had a factor."""
    Access(actor).require_administrator()
    deleted, _ = Authenticator.objects.filter(user=user).delete()
    if deleted:
        end_sessions([user.pk])
    return bool(deleted)


def _person(actor: Actor, *, lock: bool = False) -> User:
    if Access(actor).actor.user_id is None or actor.token is not None:
        raise Forbidden("Only a person at a browser has a second factor.")
    return (User.objects.select_for_update(no_key=True) if lock else User.objects.all()).get(username=actor.name)


def _new_recovery_codes(user: User) -> list[str]:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
    return list(RecoveryCodes.activate(user).get_unused_codes())


def _digits(code: str) -> str:
    return "".join(each for each in code if each in "0123456789")
