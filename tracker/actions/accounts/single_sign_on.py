"""From what an OpenID Connect provider has vouched for, to a user and their groups."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db.models import Q

from tracker.actions.accounts.people import set_account
from tracker.actions.configuration import Change, Misconfigured, changing
from tracker.common import exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Forbidden
from tracker.models import Account
from tracker.queries.accounts import is_joined

_ACTOR = Actor.system("oidc")


class Claims:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given, options = given, settings.OIDC
        assert options
        self.options = options
        self.subject, self.email = self.text(options.subject_claim), self.text("email")
        if not self.subject:
            raise Forbidden(f"The provider sent no claim {options.subject_claim!r}.")
        verified = given.get("email_verified")
        self.email_is_verified, self.email_is_doubted = verified in (True, "true"), verified in (False, "false")
        # Where there are too many groups, Entra ID sends a pointer to them. That is not the same as having none.
        if options.groups_claim in given.get("_claim_names", ()):
            raise Forbidden("The provider left out your groups, as it does when there are too many.")
        listed = self._at(options.groups_claim) if options.groups_claim else None
        self.groups = {each for each in (listed if isinstance(listed, list) else [listed]) if isinstance(each, str)}

    def text(self, name: str) -> str:
        text = value if isinstance(value := self._at(name), str) else ""
        exactjson.check_text(text, f"The claim {name}", 255)
        return text

    def _at(self, path: str) -> Any:
        """A claim's own name may hold dots, as a URL does. Otherwise they lead into an object."""
        if path in self._given:
            return self._given[path]
        found: Any = self._given
        for part in path.split("."):
            found = found.get(part) if isinstance(found, dict) else None
        return found


def recognise(given: Mapping[str, Any]) -> User:
    """The user whom these claims stand for, brought up to date with them."""
    claims = Claims(given)
    # A change of configuration holds up every alert, so the usual sign-in makes none.
    if (user := _joined(claims)) and _is_current(user, claims):
        return user
    with changing(_ACTOR) as change:
        user = _joined(claims) or _by_email(claims) or _new_user(change, claims)
        if claims.options.admin_group:
            user.is_superuser = claims.options.admin_group in claims.groups
            change.save(user)
        set_account(change, user, oidc_subject=claims.subject, oidc_issuer=claims.options.issuer)
        if claims.options.groups_claim:
            change.set_groups({user: _groups(claims)})
    return user


def _is_current(user: User, claims: Claims) -> bool:
    options = claims.options
    return (
        user.account.oidc_issuer == options.issuer
        and (not options.admin_group or user.is_superuser == (options.admin_group in claims.groups))
        and (not options.groups_claim or set(user.groups.all()) == _groups(claims))
    )


def _groups(claims: Claims) -> set[Group]:
    names = {claims.options.group_names.get(each, each) for each in claims.groups}
    return {group for group in Group.objects.all() if group.name in names}


def _joined(claims: Claims) -> User | None:
    account = Account.objects.select_related("user").filter(oidc_subject=claims.subject).first()
    if account is None:
        return None
    # A provider that moves keeps its subjects, but another one may use the same for someone else.
    if not is_joined(account.user) and _by_email(claims) != account.user:
        raise Forbidden(
            "That identity was joined through another provider. If the user is yours, ask an administrator to "
            f"remove its single sign-on subject, {claims.subject}, and then enter it again."
        )
    return _active(account.user)


def _by_email(claims: Claims) -> User | None:
    if not (claims.email and claims.email_is_verified):
        return None
    joined = Account.objects.exclude(oidc_subject="").filter(oidc_issuer__in=["", claims.options.issuer])
    taken = Q(account__in=joined) | Q(account__service=True)
    # The database's idea of case would let a look-alike letter pass for an ASCII one.
    alike = User.objects.filter(email__iexact=claims.email).exclude(taken)
    found = [user for user in alike if user.email.encode().lower() == claims.email.encode().lower()]
    if len(found) > 1 or any(user.is_superuser for user in found):
        raise _for_an_administrator("Your email address is not enough to choose your account.", claims)
    return _active(found[0]) if found else None


def _new_user(change: Change, claims: Claims) -> User:
    if not claims.options.creates_users:
        raise _for_an_administrator("You have no account here.", claims)
    name = User.normalize_username(claims.text(claims.options.username_claim) or claims.email)
    if not name or User.objects.filter(username__iexact=name).exists():
        raise _for_an_administrator(f"No account can be made for you under the name {name!r}.", claims)
    user = User(
        username=name,
        email="" if claims.email_is_doubted else claims.email,
        first_name=claims.text("given_name")[:150],
        last_name=claims.text("family_name")[:150],
    )
    try:
        change.save(user)
    except Misconfigured as fault:
        raise _for_an_administrator(f"No account can be made for you. {fault.detail}", claims) from None
    return user


def _active(user: User) -> User:
    if not user.is_active:
        raise Forbidden("Your account here is not active.")
    return user


def _for_an_administrator(reason: str, claims: Claims) -> Forbidden:
    return Forbidden(f"{reason} Ask an administrator to give your user the single sign-on subject {claims.subject}")
