"""How each user may sign in, and what they hold."""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from tracker.access import Access
from tracker.common.errors import NotFound
from tracker.models import Account, Item, Token
from tracker.queries.filters import ItemFilter


def user_named(username: str) -> User:
    if "\0" in username or not (user := User.objects.select_related("account").filter(username=username).first()):
        raise NotFound(f"There is no user {username[:150]!r}.")
    return user


def may_use_password(user: User) -> bool:
    account = Account.of(user)
    if not user.is_active or account.service:
        return False
    if settings.BREAK_GLASS:
        return user.is_superuser and user.username in settings.BREAK_GLASS
    return not account.oidc_subject


def has_password(user: User) -> bool:
    return may_use_password(user) and user.has_usable_password()


def is_joined(user: User) -> bool:
    """Whether the user has a subject that counts at today's provider."""
    account, provider = Account.of(user), settings.OIDC
    return bool(provider and account.oidc_subject and account.oidc_issuer in ("", provider.issuer))


def may_sign_in(user: User) -> bool:
    return may_use_password(user) or (user.is_active and is_joined(user))


def ways_in(user: User) -> list[str]:
    """In words, how someone could sign in as this user now."""
    if not user.is_active or Account.of(user).service:
        return []
    ways = {
        "password": has_password(user),
        "single sign-on": is_joined(user),
        "single sign-on (matching email)": settings.OIDC and user.email and not (is_joined(user) or user.is_superuser),
    }
    return [way for way, is_open in ways.items() if is_open]


def second_factors() -> QuerySet[Authenticator]:
    found: QuerySet[Authenticator] = Authenticator.objects.filter(type=Authenticator.Type.TOTP)
    return found


def has_second_factor(user: User) -> bool:
    return second_factors().filter(user=user).exists()


def needs_second_factor(user: User) -> bool:
    """Whether the installation insists on one."""
    return settings.SECOND_FACTOR == "everyone" or (settings.SECOND_FACTOR == "passwords" and may_use_password(user))


def can_mail() -> bool:
    """A mailed link never takes its address from a request, whose Host a stranger chooses."""
    return bool(settings.SENDS_EMAIL and settings.PUBLIC_URL)


def own_tokens(access: Access) -> QuerySet[Token]:
    """Those that the actor may revoke."""
    tokens = Token.objects.select_related("user")
    return tokens if access.unrestricted else tokens.filter(user=access.actor.user_id)


def minded_tokens(access: Access) -> QuerySet[Token]:
    """Those whose expiry is the actor's concern: their own, and those of service accounts that name them."""
    me = access.actor.user_id
    wanted = Q(user=me) | Q(user__account__warn_user=me) | Q(user__account__warn_group__in=access.groups)
    return Token.objects.select_related("user").filter(wanted)


def held_items(access: Access, user_id: int) -> QuerySet[Item]:
    return ItemFilter(state="open").matching(access).filter(assignee_user=user_id)
